engine_sources += files('catch.c', 'condition.c', 'recorder.c', 'spikes.c', 'trigger.c')
