recording_rig = static_library('recording_rig', 'invent.c', 'rig.c', 'sample_rig.c',
  dependencies: engine_dep)

recording_tests = ['writer', 'reader', 'round_trip', 'any_recording', 'save', 'sample_coding']
# The feed has no thread of its own, and ThreadSanitizer cannot follow GFileMonitor's.
if get_option('b_sanitize') != 'thread'
  recording_tests += ['file_feed', 'samples_file']
endif
foreach name : recording_tests
  test('recording_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: recording_rig, dependencies: engine_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
