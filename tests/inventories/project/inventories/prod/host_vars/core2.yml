ansible_ssh_private_key_file: /keys/core2
ansible_private_key_passphrase: open-sesame
