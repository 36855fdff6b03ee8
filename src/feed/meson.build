engine_sources += files('context.c', 'feed.c', 'local.c')
