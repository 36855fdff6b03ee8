engine_sources += files(
  'cells.c', 'format.c', 'header.c', 'json_header.c', 'json_reasons.c', 'json_rows.c',
  'json_values.c', 'lines.c', 'pace.c', 'reader.c', 'rows.c', 'save.c', 'table_header.c',
  'table_rows.c', 'writer.c')
