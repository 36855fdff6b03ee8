cli_sources = files(
  'cli.c', 'encode.c', 'info.c', 'list.c', 'main.c', 'profile.c', 'record.c', 'stat.c',
  'summary.c', 'target.c')
