engine_sources += files('writer.c')
