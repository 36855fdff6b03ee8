helper_request_sources = files('request.c')
helper = executable('perfmonitor-helper', 'main.c', 'open.c', helper_request_sources,
  include_directories: source_includes,
  c_args: cc.get_supported_arguments('-fstack-protector-strong'),
  link_args: '-Wl,-z,relro,-z,now',
  pie: true,
  install: true,
  install_dir: get_option('libexecdir'))
