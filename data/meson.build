# Compiled in, so that the command and the library need no files beside them.
engine_resources = gnome.compile_resources('engine-resources', 'engine.gresource.xml',
  c_name: 'pmon_engine',
  extra_args: ['--manual-register', '--internal'])
i18n.merge_file(
  input: configure_file(
    input: app_id + '.policy.in',
    output: app_id + '.configured.policy',
    configuration: {'HELPER': prefix / get_option('libexecdir') / 'perfmonitor-helper'}),
  output: app_id + '.policy',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'polkit-1' / 'actions')
