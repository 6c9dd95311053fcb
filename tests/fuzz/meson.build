sampled_module = shared_module('sampled_module', '../programs/run/part.c')

targets = [
  'channel', 'coz', 'folded', 'import', 'line_table', 'profile', 'run_options', 'stage']
foreach target : targets
  executable('fuzz_' + target, 'fuzz_' + target + '.c', dependencies: [conductor, formats],
    c_args: '-DSAMPLED_MODULE="@0@"'.format(sampled_module.full_path()),
    link_args: '-fsanitize=fuzzer', link_depends: sampled_module)
endforeach
