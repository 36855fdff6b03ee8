monitor_rig = static_library('monitor_rig', 'rig.c',
  include_directories: test_includes, dependencies: engine_dep)

foreach name : ['topology', 'allocation', 'timing', 'blocks', 'os_totals']
  test('monitor_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: monitor_rig, dependencies: fake_kernel_dep),
    depends: described_machines, env: test_env, protocol: 'tap', timeout: 300)
endforeach
