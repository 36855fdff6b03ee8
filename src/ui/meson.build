gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system')

ui_resources = gnome.compile_resources('ui-resources', 'ui.gresource.xml',
  c_name: 'pmon_ui',
  source_dir: [meson.current_source_dir(), meson.project_source_root() / 'data'],
  extra_args: ['--manual-register', '--internal'])

ui_needs = [engine_dep, chart_dep, gtk_dep, dependency('x11', required: false),
  dependency('wayland-client', required: false, include_type: 'system')]
ui_lib = static_library('ui', ui_resources,
  'cgroup_list.c', 'connect_dialog.c', 'follow_dialog.c', 'login_prompt.c', 'options.c',
  'process_list.c',
  'catch_bar.c', 'catch_dialog.c', 'jumps.c', 'notification.c', 'threshold.c',
  'actions.c', 'application.c', 'browser.c', 'dialogs.c', 'event_menu.c', 'files.c', 'graph.c',
  'heat_view.c', 'keys.c', 'launch.c', 'menu_items.c', 'navigation.c', 'notice_bar.c', 'paint.c',
  'period_bar.c', 'plot.c', 'plots.c', 'ruler.c', 'scene.c', 'screen.c',
  'search_list.c', 'settings_menu.c', 'spec_editor.c', 'title.c', 'unlock_bar.c', 'window.c',
  'flame_input.c', 'flame_view.c', 'folding_bar.c', 'function_details.c', 'function_view.c',
  'inquiry.c', 'sampled_chooser.c', 'table.c', 'table_cell.c', 'table_model.c', 'thread_view.c',
  'what_ran.c', 'what_ran_actions.c', 'what_ran_export.c', 'what_ran_footer.c', 'what_ran_offer.c',
  'what_ran_words.c',
  'formula_preview.c', 'index_list.c', 'pane.c', 'pane_wayland.c', 'pane_x11.c', 'presence.c',
  'node_row.c', 'stack_view.c', 'tree_panel.c',
  'baselines.c', 'change_tables.c', 'compare_panel.c', 'offset_track.c', 'ranking_pair.c',
  dependencies: ui_needs)
ui_dep = declare_dependency(link_with: ui_lib, dependencies: ui_needs)
ui_main = files('main.c')
