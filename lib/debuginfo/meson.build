debuginfo_needs = [common, dependency('libdw'), dependency('libelf')]
debuginfo = declare_dependency(dependencies: debuginfo_needs,
  link_with: static_library('debuginfo', run_command(glob, '*.c', check: true).stdout().split(),
    dependencies: debuginfo_needs))
