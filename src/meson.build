engine_sources = []
subdir('helper')
subdir('publish')
subdir('model')
subdir('host')
subdir('catalog')
subdir('source')
subdir('monitor')
subdir('profile')
subdir('dataset')
subdir('recording')
subdir('feed')
subdir('remote')
subdir('sink')
subdir('settings')
subdir('session')

engine_needs = [gio_dep, json_dep, dl_dep, math_dep, thread_dep, profile_needs]
engine_lib = static_library('engine', engine_sources,
  include_directories: source_includes,
  dependencies: engine_needs,
  gnu_symbol_visibility: 'hidden',
  pic: true)
engine_dep = declare_dependency(
  link_with: engine_lib,
  include_directories: source_includes,
  dependencies: engine_needs)

# Tells the programs beside it that they run from a build tree: see host/install.c.
configure_file(output: 'perfmonitor-uninstalled', configuration: configuration_data())

subdir('api')
subdir('cli')
pmon = executable('pmon', cli_sources, dependencies: engine_dep, install: true)

if get_option('gui')
  subdir('chart')
  subdir('ui')
  perfmonitor = executable('perfmonitor', ui_main, dependencies: ui_dep, install: true)
endif
