engine_sources += files('host.c', 'kernel.c', 'machine.c', 'perf.c', 'perf_ring.c', 'placement.c')
