foreach name : ['history', 'dataset']
  test(name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: engine_dep,
      include_directories: test_includes),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
