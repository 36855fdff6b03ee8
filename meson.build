project('perfmonitor', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

app_id = 'org.perfmonitor.PerfMonitor'
prefix = get_option('prefix')

config = configuration_data()
config.set_quoted('PMON_VERSION', meson.project_version())
config.set_quoted('PMON_APP_ID', app_id)
config.set_quoted('PMON_BINDIR', prefix / get_option('bindir'))
config.set_quoted('PMON_LIBEXECDIR', prefix / get_option('libexecdir'))
config.set_quoted('PMON_LOCALEDIR', prefix / get_option('localedir'))
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="perfmonitor"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  cc.get_supported_arguments(
    '-Wformat=2', '-Wimplicit-fallthrough', '-Wmissing-prototypes', '-Wpointer-arith', '-Wshadow',
    '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings',
    # Callbacks ignore parameters, and tables leave trailing fields zero.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers'),
  language: 'c')

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
# These two are loaded at run time: see src/host/late.h.
cc.has_header('microhttpd.h', required: true)
cc.has_header('perfmon/pfmlib.h', required: true)
dl_dep = dependency('dl')
math_dep = cc.find_library('m')
thread_dep = dependency('threads')

source_includes = include_directories('.', 'src')

subdir('po')
subdir('data')
subdir('src')
if get_option('tests')
  subdir('tests')
endif
