ansible_user: core1-playbook
