name: sample
description: Two routers on one cable
devices:
  r1:
    type: iosxr
    interfaces:
      GigabitEthernet0/0/0/1: {ipv4_address: 10.0.12.1, vrf: default}
  r2:
    type: ios
links:
  - {a: r1, a_interface: GigabitEthernet0/0/0/1, b: r2, b_interface: GigabitEthernet0/1}
