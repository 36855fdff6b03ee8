foreach name : ['axes', 'export', 'heatmap', 'strip']
  test('chart-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: chart_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
