engine_sources += files(
  'allocate.c', 'arithmetic.c', 'assembler.c', 'backend.c', 'binding.c', 'crowding.c', 'describe.c',
  'draft.c', 'meter.c', 'monitor.c', 'plan.c', 'planner.c', 'probe.c', 'ring.c', 'shortage.c',
  'track.c', 'trial.c')

# An entity for each thread.
engine_sources += files('thread_monitor.c', 'thread_roll.c')
