test('released-settings', executable('test_settings', 'test_settings.c', dependencies: engine_dep),
  env: test_env, protocol: 'tap')

# The tests build these for themselves; this puts them before the compiler's warnings and lint.
foreach name : ['count', 'publish']
  executable(name, 'programs' / name + '.c', dependencies: [api_dep, publish_dep])
endforeach
