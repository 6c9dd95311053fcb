# What other projects use: the headers, and the ways to find them.
datadir = get_option('datadir')
libdl = cc.find_library('dl', required: false) # glibc has needed none since 2.34

install_headers('../include/causal.h')
install_headers('../include/causal/compat/coz.h', subdir: 'causal/compat')
install_data('causal.bash', rename: 'causal', install_dir: datadir / 'bash-completion/completions')

causal_dep = declare_dependency(include_directories: '../include', dependencies: libdl)
meson.override_dependency('causal', causal_dep)
meson.override_dependency('causal-coz',
  declare_dependency(include_directories: '../include/causal/compat', dependencies: causal_dep))
meson.override_find_program('causal', causal)

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'causal', description: 'Progress points for the causal profiler',
  libraries: libdl, install_dir: datadir / 'pkgconfig')
pkgconfig.generate(name: 'causal-coz', description: 'The same, under the names of coz.h',
  libraries: libdl, subdirs: 'causal/compat', install_dir: datadir / 'pkgconfig')

cmakedir = datadir / 'cmake/causal'
cmake_values = {
  'VERSION': meson.project_version(),
  'CMAKEDIR': get_option('prefix') / cmakedir,
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'BINDIR': get_option('prefix') / get_option('bindir'),
}
foreach name : ['causal-config.cmake', 'causal-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
    format: 'cmake@', install_dir: cmakedir)
endforeach
