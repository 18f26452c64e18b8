# gcogen's sides for schedulers and threads.
