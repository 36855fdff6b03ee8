# fuzz_NAME.c, with its seeds in seeds/NAME, and the sources that it needs beside the engine.
fuzz_targets = {
  'agent': files('conversation.c'),
  'client': files('conversation.c'),
  'comparison': [],
  'condition': [],
  'cpus': [],
  'helper': helper_request_sources,
  'intel': [],
  'key_file': [],
  'metrics': [],
  'names': [],
  'proc': [],
  'sample_records': [],
  'segment': [],
  'recording': [],
  'samples': files('../recording/sample_rig.c'),
  'spec': [],
  'sysfs': [],
  'vendor_metrics': [],
}

fuzz_rig = static_library('fuzz_rig', 'rig.c', 'library_leaks.c',
  dependencies: engine_dep, build_by_default: false)
fuzzers = []
foreach name, sources : fuzz_targets
  # Declared in every build, so that clang-tidy knows how they are compiled.
  fuzzers += executable('fuzz_' + name, 'fuzz_' + name + '.c', sources,
    link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=g_intern_string',
      '-Wl,--wrap=json_parser_load_from_data,--wrap=json_from_string',
      '-Wl,--wrap=pmon_connection_send,--wrap=pmon_connection_next,--wrap=pmon_feed_sample'],
    include_directories: test_includes,
    link_whole: fuzz_rig,
    dependencies: [engine_dep, released_helper_dep],
    build_by_default: false)
endforeach
alias_target('fuzzers', fuzzers, described_machines)
