- name: Check
  hosts: all
  tasks: []
