site: file-beats-inventory
