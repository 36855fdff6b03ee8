engine_sources += files(
  'cells.c', 'format.c', 'header.c', 'json_header.c', 'json_reasons.c', 'json_rows.c',
  'json_values.c', 'lines.c', 'pace.c', 'pieces.c', 'reader.c', 'row_marks.c', 'rows.c',
  'sample_decoder.c', 'sample_definer.c', 'sample_encoder.c', 'sample_joiner.c', 'sample_reader.c',
  'sample_tables.c', 'sample_writer.c', 'save.c', 'stamps.c', 'table_header.c', 'table_rows.c',
  'table_titles.c', 'wall_clock.c', 'writer.c')

# Whole files for a comparison, and other tools' files.
engine_sources += files('load.c', 'pcm_rows.c', 'perf_line.c', 'perf_rows.c', 'stat_file.c')
