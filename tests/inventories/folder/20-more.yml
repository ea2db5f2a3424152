core:
  hosts:
    r2: {site: second}
  vars: {ntp: second}
wan:
  children:
    core:
