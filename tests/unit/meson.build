foreach name : ['attach', 'cpu_time', 'escapes', 'model', 'placement', 'process', 'threads']
  test(name,
    executable('test_' + name, 'test_' + name + '.c',
      include_directories: test_includes, dependencies: engine_dep),
    env: test_env, depends: described_machines, protocol: 'tap', timeout: 120)
endforeach
