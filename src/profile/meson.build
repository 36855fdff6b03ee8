# Apart from the engine, so that the C library need not link libelf.
profile_needs = [
  engine_dep,
  dependency('libdw', include_type: 'system').partial_dependency(includes: true),
  dependency('libelf', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
]
profile_lib = static_library('profile',
  files('elf_symbols.c', 'files.c', 'modules.c', 'processes.c', 'procfs.c',
    'profiler.c', 'subject.c', 'ranking.c',
    'records.c', 'sampler.c', 'store.c', 'symbols.c', 'taps.c', 'text_symbols.c'),
  dependencies: profile_needs,
  gnu_symbol_visibility: 'hidden')
profile_dep = declare_dependency(link_with: profile_lib, dependencies: profile_needs)
