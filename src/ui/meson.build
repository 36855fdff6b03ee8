gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system')

ui_resources = gnome.compile_resources('ui-resources', 'ui.gresource.xml',
  c_name: 'pmon_ui',
  source_dir: [meson.current_source_dir(), meson.project_source_root() / 'data'],
  extra_args: ['--manual-register', '--internal'])

ui_needs = [engine_dep, chart_dep, gtk_dep]
ui_lib = static_library('ui', ui_resources,
  'actions.c', 'application.c', 'bars.c', 'browser.c', 'core_load.c', 'dialogs.c', 'event_menu.c',
  'files.c', 'graph.c', 'heat_view.c', 'launch.c', 'menus.c', 'navigation.c', 'paint.c',
  'process_chooser.c', 'ranking_panel.c', 'readout.c', 'ruler.c', 'search_list.c', 'search_row.c',
  'session.c', 'session_record.c', 'session_sample.c', 'session_unlock.c', 'spec_editor.c',
  'window.c',
  dependencies: ui_needs)
ui_dep = declare_dependency(link_with: ui_lib, dependencies: ui_needs)
ui_main = files('main.c')
