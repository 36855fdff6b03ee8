engine_sources += files(
  'cells.c', 'format.c', 'header.c', 'json_header.c', 'json_reasons.c', 'json_rows.c',
  'json_values.c', 'lines.c', 'pace.c', 'reader.c', 'rows.c', 'save.c', 'stamps.c',
  'table_header.c', 'table_rows.c', 'table_titles.c', 'wall_clock.c', 'writer.c')
