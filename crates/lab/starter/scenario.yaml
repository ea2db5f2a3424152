name: sample
description: Find out whether the lab is healthy, changing nothing
objectives:
  - For each link of the topology, check that both ends are up.
  - For each device, check that its routing neighbours are established.
  - Report each fault with its device, its evidence and a likely cause.
