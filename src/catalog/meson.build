engine_sources += files(
  'catalog.c', 'entry.c', 'formula.c', 'listed_events.c', 'vendor_list.c', 'vendor_lists.c',
  'kernel_events.c', 'libpfm.c', 'libpfm_events.c', 'measure.c', 'metric_files.c', 'metrics.c',
  'models.c', 'os_counters.c', 'os_events.c', 'pmu_format.c', 'presets.c', 'published_events.c',
  'constants.c', 'perf_only.c', 'perf_spellings.c', 'run_times.c',
  'metric_tree.c', 'resolver.c', 'suggest.c', 'sysfs_events.c', 'titles.c', 'tracepoints.c', 'user_files.c')

# The vendors' files.
engine_sources += files(
  'json_fields.c', 'kernel_folder.c', 'listed_event.c', 'vendor_files.c', 'vendor_formula.c',
  'vendor_metric.c', 'vendor_metrics.c')
engine_sources += engine_resources
