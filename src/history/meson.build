engine_sources += files('recorder.c', 'writer.c')
engine_sources += files('history.c', 'pages.c')
