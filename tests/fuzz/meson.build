sampled_module = shared_module('sampled_module', '../programs/run/part.c')

foreach source : run_command(glob, 'fuzz_*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: [conductor, formats],
    c_args: '-DSAMPLED_MODULE="@0@"'.format(sampled_module.full_path()),
    link_args: '-fsanitize=fuzzer', link_depends: sampled_module)
endforeach
