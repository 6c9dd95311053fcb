conductor_sources = files(
  'advice.c', 'binaries.c', 'breakpoint_cost.c', 'breakpoints.c', 'conductor.c',
  'counter_watches.c', 'experiment.c', 'flows.c', 'flows_stage.c', 'io_uring.c',
  'named_points.c',
  'named_points_advice.c', 'notes.c', 'perf_probe.c', 'places.c', 'planner.c', 'point_watch.c',
  'rates.c', 'recorder.c', 'sampled_functions.c', 'sources.c', 'stage_file.c', 'stalls.c',
  'surveyor.c')
conductor_needs = [analysis, debuginfo, dependency('threads')]
conductor = declare_dependency(dependencies: conductor_needs,
  link_with: static_library('conductor', conductor_sources, dependencies: conductor_needs))
causal_conductor = executable('causal-conductor', 'main.c', 'voice.c', dependencies: conductor,
  install: true, install_dir: get_option('libdir') / 'causal')
