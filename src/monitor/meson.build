engine_sources += files(
  'allocate.c', 'arithmetic.c', 'assembler.c', 'lane.c', 'monitor.c', 'plan.c', 'probe.c', 'ring.c',
  'snapshot.c', 'track.c')
