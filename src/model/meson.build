engine_sources += files('column.c', 'cpus.c', 'status.c', 'unit.c')
