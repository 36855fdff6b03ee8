engine_sources += files('dataset.c', 'history.c', 'pages.c', 'ranking.c', 'sample_names.c',
  'sample_query.c', 'sample_store.c', 'samples.c', 'series.c')
