conductor_sources += files(
  'candidates.c',
  'experiment.c',
  'learner.c',
  'method.c',
  'neighbours.c',
  'planner.c',
  'rates.c',
  'schedule.c',
  'selector.c',
  'work.c',
)
