# Compiled in, so that the command and the library need no files beside them.
engine_resources = gnome.compile_resources('engine-resources', 'engine.gresource.xml',
  c_name: 'pmon_engine',
  extra_args: ['--manual-register', '--internal'])
