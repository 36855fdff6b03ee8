executable('publisher', 'publisher.c', dependencies: [publish_dep, thread_dep])
executable('measure', 'measure.c', dependencies: api_dep)
executable('user_reads', 'user_reads.c', dependencies: [api_dep, thread_dep])

# GLib's slices pass between threads under a lock that ThreadSanitizer cannot see.
test('library',
  executable('test_api', 'test_api.c',
    dependencies: [api_dep, publish_dep, gio_dep, math_dep, thread_dep]),
  env: {'G_SLICE': 'always-malloc', 'LC_ALL': 'C.UTF-8'}, protocol: 'tap', timeout: 120)
test('snapshot-suspend', executable('test_suspend', 'test_suspend.c', dependencies: engine_dep),
  env: test_env, protocol: 'tap', timeout: 120)
test('library-fork',
  executable('test_fork', 'test_fork.c',
    dependencies: [api_dep, publish_dep, gio_dep, dl_dep, math_dep, thread_dep]),
  env: get_option('b_sanitize') == 'none' ? {} : {'G_SLICE': 'always-malloc'},
  protocol: 'tap', timeout: 120)
