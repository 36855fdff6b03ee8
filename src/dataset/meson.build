engine_sources += files('dataset.c', 'history.c', 'pages.c')
engine_sources += files('ranking.c', 'sample_names.c', 'sample_store.c', 'samples.c')
