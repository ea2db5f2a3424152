---
ntp: leaf-second
