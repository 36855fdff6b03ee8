engine_sources += files('writer.c')
engine_sources += files('history.c', 'pages.c')
