# Both sides of the Python and GJS cases.
