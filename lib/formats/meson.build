formats_needs = [profile, dependency('zlib')]
formats = declare_dependency(dependencies: formats_needs,
  link_with: static_library('formats', run_command(glob, '*.c', check: true).stdout().split(),
    dependencies: formats_needs))
