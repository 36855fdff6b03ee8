foreach name : ['history']
  test(name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: engine_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
