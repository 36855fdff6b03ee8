released_helper_dep = declare_dependency(
  include_directories: include_directories('.'),
  link_with: static_library('released_helper', 'request.c',
    include_directories: source_includes,
    c_args: ['-Dhelper_parse_request=released_parse_request',
      '-Dhelper_pmu_from_name=released_pmu_from_name']))
