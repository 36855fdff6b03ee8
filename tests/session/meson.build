session_rig = static_library('session_rig', 'rig.c',
  include_directories: test_includes, dependencies: engine_dep)

no_inotify_dep = declare_dependency()
if get_option('b_sanitize') == 'thread'
  no_inotify_dep = declare_dependency(sources: 'no_inotify.c', link_args: '-Wl,--wrap=inotify_init1')
endif

session_tests = {'source_files': [], 'transitions': [], 'bottleneck': []}
if get_option('gui')
  session_tests += {'replay': [chart_dep]}
endif
foreach name, needs : session_tests
  test('session_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: session_rig, dependencies: [fake_kernel_dep, no_inotify_dep, needs]),
    depends: described_machines, env: test_env, protocol: 'tap', timeout: 300)
endforeach
