analysis_sources = files(
  'calltree.c', 'calltree_places.c', 'criticality.c', 'diff.c', 'diff_functions.c', 'flame.c',
  'flows.c', 'flows_pool.c', 'hotspots.c', 'hotspots_chains.c', 'hotspots_gains.c',
  'hotspots_groups.c', 'lines.c', 'overview.c', 'percentiles.c', 'predict.c', 'predict_line.c',
  'predict_warnings.c', 'source.c', 'survey.c', 'trials.c')
analysis_needs = [profile]
analysis = declare_dependency(dependencies: analysis_needs,
  link_with: static_library('analysis', analysis_sources, dependencies: analysis_needs))
