engine_sources += files('channel.c', 'controls.c', 'cores.c', 'graph_events.c', 'live_recording.c', 'permission.c',
  'playback.c', 'session.c', 'titles.c', 'watched.c')
