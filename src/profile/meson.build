engine_sources += files(
  'collector.c', 'descriptors.c', 'elf_symbols.c', 'loader.c', 'modules.c', 'outbox.c',
  'processes.c', 'profiler.c', 'records.c', 'runtime.c', 'sampled_event.c', 'sampler.c',
  'symbols.c', 'unsampled.c')
# Names and lines.
engine_sources += files(
  'debug_file.c', 'demangle.c', 'dwarf_calls.c', 'dwarf_lines.c', 'dwarf_names.c', 'generated.c', 'inquiries.c',
  'jit_map.c', 'jit_names.c', 'kernel_symbols.c', 'locations.c', 'namer.c', 'namer_child.c',
  'plt.c', 'runtime_flags.c', 'symbol_lines.c')

# Stacks and waits.
engine_sources += files(
  'address_space.c', 'call_proof.c', 'sample_plan.c', 'sample_ring.c', 'sample_setup.c', 'thinning.c', 'thread_names.c',
  'unwind_rule.c', 'unwind_table.c', 'unwinder.c', 'wait_stack.c', 'waits.c')

# The linker leaves these out of whatever does not sample, such as the C library.
profile_needs = [
  dependency('libdw', include_type: 'system').partial_dependency(includes: true),
  dependency('libelf', include_type: 'system'),
  dependency('liblzma', include_type: 'system').partial_dependency(includes: true),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  dependency('zlib', include_type: 'system'),
]
