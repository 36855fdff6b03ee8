engine_sources += files(
  'allocate.c', 'arithmetic.c', 'assembler.c', 'binding.c', 'crowding.c', 'describe.c', 'draft.c', 'lane.c',
  'monitor.c', 'plan.c', 'probe.c', 'ring.c', 'shortage.c', 'snapshot.c', 'track.c', 'trial.c')
