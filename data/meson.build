# Compiled in, so that the command and the library need no files beside them.
engine_resources = gnome.compile_resources('engine-resources', 'engine.gresource.xml',
  c_name: 'pmon_engine',
  extra_args: ['--manual-register', '--internal'])
programs = {
  'HELPER': prefix / get_option('libexecdir') / 'perfmonitor-helper',
  'PMON': prefix / get_option('bindir') / 'pmon',
}
i18n.merge_file(
  input: configure_file(
    input: app_id + '.policy.in',
    output: app_id + '.configured.policy',
    configuration: programs),
  output: app_id + '.policy',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'polkit-1' / 'actions')

units = 'lib' / 'systemd' / 'system'
foreach unit : ['perfmonitor-exporter.service', 'perfmonitor-helper@.service']
  configure_file(input: 'systemd' / unit + '.in', output: unit, configuration: programs,
    install_dir: units)
endforeach
install_data('systemd/perfmonitor-helper.socket', install_dir: units)
install_data('systemd/90-perfmonitor.preset', install_dir: units + '-preset')
install_data('prometheus/perfmonitor.rules.yml', 'prometheus/perfmonitor.dashboard.json',
  install_dir: get_option('datadir') / 'perfmonitor')

# Bash and fish load a completion by the command's name.
foreach program : get_option('gui') ? ['pmon', 'perfmonitor'] : ['pmon']
  install_data('completion/pmon.bash', rename: program,
    install_dir: get_option('datadir') / 'bash-completion' / 'completions')
  install_data('completion/pmon.fish', rename: program + '.fish',
    install_dir: get_option('datadir') / 'fish' / 'vendor_completions.d')
endforeach
# Debian's zsh looks for site-functions only under /usr/local.
zsh_folder = prefix == '/usr' and import('fs').exists('/etc/debian_version') ? 'vendor-completions' : 'site-functions'
install_data('completion/_pmon', install_dir: get_option('datadir') / 'zsh' / zsh_folder)

install_man('pmon.1')
if get_option('gui')
  install_man('perfmonitor.1')
  install_data(app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
  i18n.merge_file(
    input: app_id + '.desktop.in',
    output: app_id + '.desktop',
    type: 'desktop',
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / 'applications')
  i18n.merge_file(
    input: app_id + '.metainfo.xml.in',
    output: app_id + '.metainfo.xml',
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / 'metainfo')
  gnome.post_install(gtk_update_icon_cache: true)
endif
