engine_sources += files('recorder.c')
