conductor_sources += files(
  'cores.c',
  'door.c',
  'io_uring.c',
  'outer_filters.c',
  'perf_probe.c',
)
