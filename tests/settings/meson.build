test('settings', executable('test_settings', 'test_settings.c', dependencies: engine_dep),
  env: test_env, protocol: 'tap')
