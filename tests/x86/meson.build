# QEMU loads this, and supplies its undefined symbols.
shared_module('x86-pmu',
  'pmu/counters.c', 'pmu/instructions.c', 'pmu/memory.c', 'pmu/model.c', 'pmu/patch.c',
  'pmu/registers.c',
  c_args: '-ftls-model=initial-exec',
  link_args: '-Wl,-Bsymbolic',
  name_prefix: '',
  dependencies: thread_dep)
