all:
  vars: {ansible_password: inventory-all}
  children:
    core:
      hosts:
        core[1:2]:
    edge:
      vars: {ansible_connection: paramiko_ssh}
      hosts:
        edge1: {ansible_host: 192.0.2.7, ansible_paramiko_port: 2207, ansible_port: 22}
        edge2: {ansible_paramiko_proxy_command: "nc -x socks:1080 %h %p", ansible_paramiko_user: guest}
