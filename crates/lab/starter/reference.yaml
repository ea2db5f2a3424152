name: sample
description: Working in a terminal
guidance:
  - Turn the pager off first, with `terminal length 0`, or on Junos `set cli screen-length 0`.
  - Give terminal_send a `wait_for` that matches the prompt, and the output comes back in the same call.
  - The key C-c interrupts a command that does not end.
