publish_lib = shared_library('perfmonitor-publish', 'publish.c', 'membership.c',
  include_directories: source_includes,
  dependencies: thread_dep,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  version: '1.0.0',
  install: true)
publish_dep = declare_dependency(link_with: publish_lib, include_directories: '.')
install_headers('perfmonitor/publish.h', subdir: 'perfmonitor')
import('pkgconfig').generate(
  name: 'perfmonitor-publish',
  description: 'Publish counters and gauges to PerfMonitor',
  libraries: ['-L${libdir}', '-lperfmonitor-publish'])
