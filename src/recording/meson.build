engine_sources += files(
  'cells.c', 'format.c', 'json_header.c', 'json_reasons.c', 'json_values.c', 'lines.c',
  'read_json.c', 'read_table.c', 'reader.c', 'save.c', 'writer.c')
