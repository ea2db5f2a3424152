role: file-beats-line
