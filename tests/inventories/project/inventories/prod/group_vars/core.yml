ansible_user: core-inventory
ansible_password: core-inventory
