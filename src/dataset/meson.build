engine_sources += files('dataset.c', 'history.c', 'pages.c')
