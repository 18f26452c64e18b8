# gcogen's sides for files, sockets and timers.
