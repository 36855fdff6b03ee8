foreach name : ['condition', 'trigger']
  test('sink_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      include_directories: test_includes, dependencies: engine_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
