runtime_sources = files(
  'arch.c', 'attach.c', 'breakpoints.c', 'calls.c', 'credit.c', 'debug_registers.c', 'exec.c',
  'flows.c', 'flows_hooks.c', 'flows_names.c', 'flows_slots.c', 'flows_slowest.c', 'hooks.c',
  'launch.c', 'ledger.c', 'lifecycle.c', 'loaded.c', 'marks.c', 'perf_event.c', 'points.c',
  'private_files.c', 'process.c', 'sampler.c', 'samples.c', 'signal_stack.c', 'signals.c',
  'signals_frame.c', 'signals_mask.c', 'thread_memory.c', 'timeline.c')
