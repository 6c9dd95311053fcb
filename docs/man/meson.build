scdoc = find_program('scdoc', required: get_option('man'), native: true)
if not scdoc.found()
  subdir_done()
endif

foreach source : run_command(glob, '*.1.scd', check: true).stdout().split()
  custom_target(input: source, output: '@BASENAME@', command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endforeach
