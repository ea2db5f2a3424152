# Git tracks this sample, so put no real login in it. Make a file of your own beside it.
# The assistant never sees these files.
name: sample
jump_hosts:
  gate: {type: host, transport: ssh, username: ops}
devices:
  r1: {type: iosxr, transport: ssh, username: ops, jump_host: gate}
  r2: {type: ios, transport: telnet, username: ops}
# To connect, each entry also needs an `address`, and most need a `password`.
