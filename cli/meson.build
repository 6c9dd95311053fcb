cli_generated = []
if import('fs').exists('report/meson.build')
  subdir('report')
endif
causal = executable('causal', run_command(glob, '*.c', '*/*.c', check: true).stdout().split(), cli_generated,
  include_directories: '.', dependencies: [analysis, formats, debuginfo], install: true)
