# gcogen's sides for frames, fibers and buffers.
