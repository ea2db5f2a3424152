ansible_password: "core-{{ inventory_hostname }}"
