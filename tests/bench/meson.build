# The benchmark runs the optimised build only.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

executable('time_lost', 'time_lost.c')
made_up_samples = static_library('made_up_samples', 'made_up_samples.c', dependencies: engine_dep)
executable('record_hour', 'record_hour.c', include_directories: test_includes,
  link_with: [made_up_samples, recording_rig], dependencies: engine_dep)

scripted = declare_dependency(sources: files('scripted_host.c'),
  link_args: '-Wl,--wrap=pmon_host_new',
  dependencies: fake_kernel_dep)
executable('pmon_scripted', objects: pmon.extract_all_objects(recursive: false),
  dependencies: scripted)

if get_option('gui')
  executable('perfmonitor_scripted', ui_main, dependencies: [scripted, ui_dep])
  executable('sample_cost', 'sample_cost.c', link_with: made_up_samples,
    dependencies: [engine_dep, chart_dep])
  executable('browser_cost', 'browser_cost.c', dependencies: ui_dep)
endif

papi_dep = dependency('papi', required: false)
if papi_dep.found()
  executable('snapshot_cost', 'snapshot_cost.c', dependencies: [api_dep, papi_dep])
endif
executable('bare_sampler', 'bare_sampler.c')
