---
everywhere:
  username: everyone
ams:
  password: ams-word
  groups: [everywhere]
core:
  platform: ios
  username: netops
  connection_options:
    netmiko:
      port: 2222
      extras:
        secret: core-enable
unused: {}
