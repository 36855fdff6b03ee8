unlock_client = executable('unlock_client', 'unlock_client.c', dependencies: engine_dep)

test('helper-request',
  executable('test_request', 'test_request.c', helper_request_sources,
    dependencies: [engine_dep, released_helper_dep]),
  env: test_env, protocol: 'tap', timeout: 120)
