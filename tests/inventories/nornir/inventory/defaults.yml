---
username: nobody
password: default-word
