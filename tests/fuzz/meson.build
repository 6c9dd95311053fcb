foreach source : run_command(glob, 'fuzz_*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: [analysis, formats, debuginfo],
    link_args: '-fsanitize=fuzzer')
endforeach
