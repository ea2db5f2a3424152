ansible_user: from-all-file
ntp: all-file
