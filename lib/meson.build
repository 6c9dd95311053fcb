common = declare_dependency(include_directories: includes, dependencies: [glib, libm],
  link_with: static_library('common', run_command(glob, 'common/*.c', check: true).stdout().split(),
    include_directories: includes, dependencies: glib))
subdir('profile')
subdir('debuginfo')
subdir('analysis')
subdir('formats')
subdir('unwind')
