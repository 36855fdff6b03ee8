engine_sources += files(
  'clock_source.c', 'cpu_time.c', 'os_cpus.c', 'os_source.c', 'os_total.c', 'perf_group.c', 'perf_timer.c', 'user_reads.c',
  'process_source.c', 'polled.c',
  'published_source.c')
