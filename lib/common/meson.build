common_sources = files(
  'change.c',
  'channel.c',
  'demangle.c',
  'function_name.c',
  'mappings.c',
  'point_spec.c',
  'run_options.c',
  'sandbox.c',
  'text.c',
)
iberty = cc.find_library('iberty')
if not cc.has_header('libiberty/demangle.h') and not cc.has_header('demangle.h')
  error('demangle.h is missing. Install libiberty-dev, or binutils-devel.')
endif
common = declare_dependency(include_directories: includes, dependencies: [glib, libm, iberty],
  link_with: static_library('common', common_sources, include_directories: includes,
    dependencies: [glib, iberty]))
