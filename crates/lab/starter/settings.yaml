# What the assistant works on. In the shell: configure, then running-config.
active_access_info: sample
active_topology: sample
active_scenario: sample
active_references:
  - sample
