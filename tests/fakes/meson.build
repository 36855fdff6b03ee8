# Any test in which threads share a GMutex needs this under ThreadSanitizer.
tsan_locks_dep = declare_dependency()
if get_option('b_sanitize') == 'thread'
  tsan_locks_dep = declare_dependency(sources: files('tsan_locks.c'),
    link_args: '-Wl,--wrap=g_mutex_lock,--wrap=g_mutex_unlock,'
      + '--wrap=g_cond_wait,--wrap=g_cond_wait_until,--wrap=g_atomic_rc_box_release_full')
endif

fake_kernel_dep = declare_dependency(
  link_with: static_library('fake_kernel', 'fake_clock.c', 'fake_group.c', 'fake_kernel.c',
    include_directories: test_includes, dependencies: engine_dep),
  include_directories: test_includes,
  dependencies: [engine_dep, tsan_locks_dep])
