engine_sources += files(
  'context.c', 'core_loads.c', 'feed.c', 'file.c', 'local.c', 'local_computer.c', 'local_offer.c',
  'local_samples.c', 'offer.c', 'questions.c', 'source_files.c', 'topdown.c')
