engine_sources += files('context.c', 'feed.c', 'file.c', 'local.c', 'local_samples.c', 'offer.c')
