ntp: leaf-first
rack: a
