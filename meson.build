project('causal', 'c', version: '0.1.0', license: 'MIT', meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wno-missing-field-initializers', language: 'c')
includes = include_directories('.', 'include', 'lib')

glib = [dependency('glib-2.0'), dependency('gio-2.0')]
jansson = dependency('jansson')
libm = cc.find_library('m')

libdir_from_bindir = run_command('realpath', '-sm',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'), check: true).stdout().strip()
configure_file(output: 'config.h', configuration: {
  'CAUSAL_VERSION': '"@0@"'.format(meson.project_version()),
  'LIBDIR_FROM_BINDIR': '"@0@"'.format(libdir_from_bindir),
})

subdir('lib')
subdir('cli')
subdir('packaging')
if not meson.is_subproject()
  subdir('docs/man')
  subdir('examples')
  if dependency('check', required: get_option('tests')).found()
    subdir('tests')
  endif
  if get_option('fuzzers')
    subdir('tests/fuzz')
  endif
endif
