engine_sources += files(
  'cells.c', 'history.c', 'lines.c', 'pages.c', 'read_json.c', 'read_table.c', 'reader.c',
  'recorder.c', 'writer.c')
