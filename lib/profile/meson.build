profile_needs = [common, jansson, dependency('zlib')]
profile = declare_dependency(dependencies: profile_needs,
  link_with: static_library('profile', run_command(glob, '*.c', check: true).stdout().split(),
    dependencies: profile_needs))
