ntp: for-a-host-that-is-gone
