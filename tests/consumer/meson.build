# A project that uses causal, installed or as a subproject. scripts/check-install adds the sources.
project('consumer', 'c', default_options: ['buildtype=debugoptimized'])

executable('decoy', 'decoy.c', dependencies: [dependency('causal'), dependency('threads')])
executable('every_macro', 'every_macro.c',
  dependencies: [dependency('causal'), dependency('causal-coz')])
find_program('causal')
