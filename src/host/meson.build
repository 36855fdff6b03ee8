engine_sources += files('host.c', 'kernel.c', 'machine.c', 'perf.c', 'perf_ring.c', 'placement.c')
engine_sources += files('install.c', 'unlock.c', 'unlock_agent.c',
  'unlock_polkit.c', 'unlock_start.c')
engine_sources += files('program.c', 'startup.c', 'threads.c')
engine_sources += files('program.c', 'startup.c')
engine_sources += files('segment.c')
