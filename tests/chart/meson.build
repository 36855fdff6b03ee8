foreach name : ['axes', 'export', 'flame', 'heatmap', 'readout', 'strip']
  test('chart-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: chart_dep,
      include_directories: test_includes),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
