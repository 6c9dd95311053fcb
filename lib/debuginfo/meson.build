debuginfo_needs = [common, dependency('libdw'), dependency('libelf'), dependency('zlib'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h')]
debuginfo = declare_dependency(dependencies: debuginfo_needs,
  link_with: static_library('debuginfo', run_command(glob, '*.c', check: true).stdout().split(),
    dependencies: debuginfo_needs))
