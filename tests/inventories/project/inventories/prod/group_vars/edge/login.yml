ansible_paramiko_pass: edge-paramiko
