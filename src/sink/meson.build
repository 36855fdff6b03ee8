engine_sources += files('catch.c', 'condition.c', 'prometheus.c', 'recorder.c', 'spikes.c', 'trigger.c')
