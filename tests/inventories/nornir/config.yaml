---
inventory:
  plugin: SimpleInventory
  options:
    host_file: "inventory/devices.yml"
    group_file: inventory/groups.yml
    defaults_file: inventory/defaults.yml
runner:
  plugin: threaded
