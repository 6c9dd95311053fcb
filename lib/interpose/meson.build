interpose_sources = files('exec.c', 'openmp.c', 'process.c', 'signals.c', 'signals_old.c',
  'sleeps.c', 'sockets.c', 'syscall.c', 'table.c', 'threads.c', 'wrapper.c')
