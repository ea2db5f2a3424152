---
core1.ams: &core
  hostname: 192.0.2.1
  groups: [core, ams]
  data: {rack: 4}
core2.ams:
  <<: *core
  hostname: 192.0.2.2   # the spare
  username:
sw-old:
  hostname: 192.0.2.3
  platform: cisco_ios_telnet
  port: 2003
  groups:
  - ams
  connection_options:
    netmiko:
      password: 'line #3'
fw1: {}
