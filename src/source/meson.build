engine_sources += files('os_source.c', 'os_table.c', 'perf_group.c', 'perf_timer.c', 'source.c')
engine_sources += files('published_source.c')
