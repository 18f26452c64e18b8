project('outside', 'c')

executable('outside', 'outside.c', dependencies: dependency('gcogen-1'))
