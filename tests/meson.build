check = dependency('check')
foreach source : run_command(glob, 'unit/test_*.c', check: true).stdout().split()
  name = import('fs').stem(source)
  test(name, executable(name, source, dependencies: [check, analysis, formats, debuginfo, unwind],
    c_args: '-DTESTS_DIR="@0@"'.format(meson.current_source_dir())), suite: 'unit')
endforeach
