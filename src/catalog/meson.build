engine_sources += files(
  'catalog.c', 'entry.c', 'formula.c', 'intel_events.c', 'intel_list.c', 'intel_shelf.c',
  'kernel_events.c', 'libpfm.c', 'libpfm_events.c', 'measure.c', 'metric_files.c', 'metrics.c',
  'models.c', 'os_counters.c', 'os_events.c', 'pmu_format.c', 'presets.c', 'suggest.c',
  'sysfs_events.c', 'tracepoints.c')
engine_sources += files('published_events.c')
engine_sources += engine_resources
