cli_sources = files(
  'agent.c', 'catching.c', 'elsewhere.c', 'http.c', 'serve.c',
  'cli.c', 'encode.c', 'ending.c', 'info.c', 'list.c', 'main.c', 'output.c', 'profile.c',
  'profile_callers.c', 'profile_input.c', 'profile_json.c', 'profile_report.c',
  'profile_table.c', 'record.c', 'recorded_samples.c', 'specs.c', 'summary.c', 'target.c', 'topdown.c',
  'compare.c', 'compare_input.c', 'compare_limits.c', 'compare_report.c',
  'perf_habits.c', 'stat.c', 'stat_options.c', 'stat_pace.c', 'stat_report.c', 'stat_results.c')
