engine_sources += files('claim.c', 'settings.c')
