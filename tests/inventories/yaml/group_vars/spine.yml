---
# nothing yet
