# It stays loaded, since GLib keeps pointers to its strings and resources.
api_lib = shared_library('perfmonitor', 'call.c', 'csv.c', 'set.c', 'values.c',
  dependencies: engine_dep,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  version: '1.0.0',
  install: true)
api_dep = declare_dependency(link_with: api_lib, include_directories: '.')
install_headers('perfmonitor/pmon.h', subdir: 'perfmonitor')
import('pkgconfig').generate(
  name: 'perfmonitor',
  description: 'Count processor and system events around your own code',
  libraries: ['-L${libdir}', '-lperfmonitor'])
