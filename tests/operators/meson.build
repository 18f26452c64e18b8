tests += [
]

static_tests += [
]
