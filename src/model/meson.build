engine_sources += files('column.c', 'cpus.c', 'key_file.c', 'status.c', 'text.c', 'unit.c')
engine_sources += files('json_guard.c')
