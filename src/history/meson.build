engine_sources += files('recorder.c', 'writer.c')
engine_sources += files('history.c', 'pages.c')
engine_sources += files(
  'cells.c', 'history.c', 'lines.c', 'pages.c', 'read_json.c', 'read_table.c', 'reader.c',
  'writer.c')
