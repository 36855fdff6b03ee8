engine_sources += files('call_graph.c', 'call_sites.c', 'call_steps.c', 'call_tree.c', 'dataset.c',
  'diagnosis.c', 'function.c', 'history.c', 'numbering.c', 'pages.c', 'peaks.c', 'protobuf.c', 'ranking.c',
  'ranking_groups.c', 'ranking_job.c', 'ranking_notes.c', 'ranking_query.c', 'sample_contents.c',
  'sample_folded.c', 'sample_log.c', 'sample_names.c', 'sample_pprof.c', 'sample_query.c',
  'sample_replay.c', 'sample_stacks.c', 'sample_store.c', 'samples.c', 'series.c', 'stack_sums.c',
  'step_maker.c')

# Comparing.
engine_sources += files('comparison.c', 'function_changes.c', 'runs.c', 'side.c')
