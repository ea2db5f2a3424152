---
# Anchors, ranges, null hosts, a group declared twice, and groups outside `all`.
all:
  vars:
    ansible_user: from-all
    site: nowhere
  hosts:
    loner:
    "jump:2222":
  children:
    dc:
      vars: &dc
        site: lon1
        ansible_port: 22
      children:
        leaf:
          hosts:
            leaf[01:04]:
            leaf02: {ansible_user: from-host}
          vars:
            <<: *dc
            site: lon1-hall2
            ansible_network_os: arista.eos.eos
        spine:
          hosts:
            spine[a:c]: ~
            spine-[1:9:4].example.net:
        empty:
    staging:
      vars: {site: staging, ansible_group_priority: 10}
      hosts:
        leaf04:
        spinea:
wan:
  children:
    edge-routers:
      hosts:
        edge[1:2]-[a:b]: &edge
          ansible_network_os: junipernetworks.junos.junos
          motd: >-
            Zürich,
            hall 2
        loner: *edge
    spine:
  vars:
    site: 'it''s wide'
