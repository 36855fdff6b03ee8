engine_sources += files(
  'os_source.c', 'perf_group.c', 'perf_timer.c', 'polled.c', 'published_source.c')
