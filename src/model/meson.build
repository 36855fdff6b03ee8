engine_sources += files(
  'column.c', 'cpus.c', 'descriptor.c', 'error.c', 'json_guard.c', 'key_file.c', 'printable.c',
  'quantity.c', 'reason.c', 'request.c', 'sample.c', 'say.c', 'schema.c', 'text.c', 'tree.c',
  'unit.c')
