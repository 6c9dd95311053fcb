foreach source : run_command(glob, 'fuzz_*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: [conductor, formats],
    link_args: '-fsanitize=fuzzer')
endforeach
