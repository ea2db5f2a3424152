ansible_user: from-host-file
rack: ~
