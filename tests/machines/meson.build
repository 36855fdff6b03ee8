# Trees for --sysroot, in BUILD/tests/machines/NAME. A test that reads one depends on this target.
described_machines = custom_target('machines',
  output: 'machines.stamp',
  command: [find_program('python3'), files('describe.py'), '@OUTDIR@', '@OUTPUT@'],
  depend_files: files('machines.ini', 'pmus.ini'),
  build_by_default: true)
