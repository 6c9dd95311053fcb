scdoc = find_program('scdoc', required: get_option('man'), native: true)
if not scdoc.found()
  subdir_done()
endif

pages = [
  'causal', 'causal-annotate', 'causal-diff', 'causal-doctor', 'causal-export', 'causal-flows',
  'causal-hotspots', 'causal-merge', 'causal-plot', 'causal-points', 'causal-report', 'causal-run']
foreach page : pages
  custom_target(input: page + '.1.scd', output: page + '.1', command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
endforeach
