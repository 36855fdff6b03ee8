engine_sources += files(
  'attach.c', 'built_in.c', 'code_files.c', 'host.c', 'install.c', 'kernel.c', 'last_resort.c', 'machine.c', 'own_threads.c',
  'os_table.c', 'perf.c', 'perf_ring.c', 'placement.c', 'process.c', 'process_counts.c', 'processor_name.c',
  'program.c', 'refusal.c', 'resources.c', 'segment.c', 'signals.c', 'spec_lists.c',
  'startup.c', 'threads.c', 'unlock.c',
  'time_stamp.c', 'unlock_agent.c', 'unlock_polkit.c', 'unlock_start.c', 'worker.c')

# Following a program.
engine_sources += files(
  'attachment.c', 'escapes.c', 'exec_watch.c', 'heirs.c', 'proc_ids.c', 'sleepers.c',
  'task_rings.c')

# Containers and services.
engine_sources += files('cgroup.c', 'cgroup_names.c')

# Interfaces, disks and interrupts.
engine_sources += files('device_names.c', 'disks.c', 'interfaces.c', 'interrupts.c')
