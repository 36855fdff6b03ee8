session_rig = static_library('session_rig', 'rig.c',
  include_directories: test_includes, dependencies: engine_dep)

session_tests = {'transitions': []}
if get_option('gui')
  session_tests += {'replay': [chart_dep]}
endif
foreach name, needs : session_tests
  test('session_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: session_rig, dependencies: [fake_kernel_dep, needs]),
    depends: described_machines, env: test_env, protocol: 'tap', timeout: 300)
endforeach
