test('peaks',
  executable('test_peaks', 'test_peaks.c', dependencies: engine_dep,
    include_directories: test_includes),
  env: test_env, protocol: 'tap')

# The history's tests have one thread, and would take ThreadSanitizer half a minute.
foreach name : get_option('b_sanitize') == 'thread' ? ['dataset'] : ['history', 'dataset', 'runs']
  test(name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: engine_dep,
      include_directories: test_includes),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach

stack_rig = static_library('stack_rig', 'stack_rig.c', dependencies: engine_dep)
foreach name : ['call_graph', 'stack_store']
  test(name.replace('_', '-'),
    executable('test_' + name, 'test_' + name + '.c', link_with: stack_rig,
      dependencies: engine_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
