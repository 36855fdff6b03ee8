cli_sources = files(
  'agent.c', 'catching.c', 'elsewhere.c', 'http.c', 'serve.c',
  'cli.c', 'encode.c', 'ending.c', 'info.c', 'list.c', 'main.c', 'output.c', 'profile.c',
  'profile_callers.c', 'profile_input.c', 'profile_json.c', 'profile_report.c',
  'profile_table.c', 'record.c', 'recorded_samples.c', 'stat.c', 'summary.c', 'target.c', 'topdown.c')
