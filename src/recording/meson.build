engine_sources += files(
  'cells.c', 'lines.c', 'read_json.c', 'read_table.c', 'reader.c', 'writer.c')
