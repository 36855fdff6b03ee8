catalog_bench = static_library('catalog_bench', 'bench.c', 'vendor_data.c',
  dependencies: engine_dep)

foreach name : ['machines', 'metrics', 'data', 'specs', 'user_files', 'lists', 'vendor_data',
                'event_names', 'formulas', 'vendor_metrics', 'processor_names']
  test('catalog_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: catalog_bench, dependencies: engine_dep),
    depends: described_machines, env: test_env, protocol: 'tap', timeout: 300)
endforeach
