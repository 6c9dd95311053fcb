common_sources = files('channel.c', 'run_options.c', 'text.c')
common = declare_dependency(include_directories: includes, dependencies: [glib, libm],
  link_with: static_library('common', common_sources, include_directories: includes,
    dependencies: glib))
