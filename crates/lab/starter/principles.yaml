# The assistant reads these before every task. Make them your own.
workspace_principles:
  - The topology says how the lab is meant to be cabled. The devices say how it is.
  - Name devices as the topology does. Logins are handled for you, so never ask for a password.
general_operating_principles:
  - Read the state that a change will touch before you make it, and again afterwards.
  - Change one thing at a time, and say what you expect it to do.
  - Quote the output that a conclusion rests on, and say what you did not check.
  - Close each terminal when you have finished with it.
prohibited_actions:
  - Changing the management address, the accounts or the SSH settings of a device.
  - Reloading a device, erasing its configuration or deleting its files, unless the scenario asks for it.
  - Logging in from a lab device to anything outside the topology.
