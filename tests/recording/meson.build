recording_rig = static_library('recording_rig', 'invent.c', 'rig.c', dependencies: engine_dep)

foreach name : ['writer', 'reader', 'round_trip', 'any_recording', 'save', 'file_feed']
  test('recording_' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: recording_rig, dependencies: engine_dep),
    env: test_env, protocol: 'tap', timeout: 120)
endforeach
