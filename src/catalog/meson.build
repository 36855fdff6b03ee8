engine_sources += files(
  'catalog.c', 'entry.c', 'formula.c', 'intel_events.c', 'intel_list.c', 'intel_lists.c',
  'kernel_events.c', 'libpfm.c', 'libpfm_events.c', 'measure.c', 'metric_files.c', 'metrics.c',
  'models.c', 'os_counters.c', 'os_events.c', 'pmu_format.c', 'presets.c', 'published_events.c',
  'resolver.c', 'suggest.c', 'sysfs_events.c', 'titles.c', 'tracepoints.c', 'user_files.c')
engine_sources += engine_resources
