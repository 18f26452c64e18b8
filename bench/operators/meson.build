# gcogen's sides for operators and the list model.
