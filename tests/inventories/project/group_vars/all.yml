ansible_password: playbook-all
