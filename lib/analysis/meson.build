analysis_needs = [profile]
analysis = declare_dependency(dependencies: analysis_needs,
  link_with: static_library('analysis', run_command(glob, '*.c', check: true).stdout().split(),
    dependencies: analysis_needs))
