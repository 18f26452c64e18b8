subdir('fixtures')

tests += [
  'plugin-shipped',
  'version',
]

static_tests += [
  'element',
  'fiber',
  'plugin',
  'pool',
]

# On x86-64 it steps through the code, which a sanitizer's signal handling would upset. On aarch64 it
# needs a processor that checks, as qemu's does.
if switch == 'assembly' and get_option('b_sanitize') == 'none'
  if (host_machine.cpu_family() == 'x86_64'
      or (meson.is_cross_build() and cc.get_define('__ARM_FEATURE_BTI_DEFAULT') != ''))
    static_tests += 'protection'
  endif
endif
