test_includes = include_directories('.')
test_env = environment()
test_env.set('G_TEST_SRCDIR', meson.current_source_dir())
test_env.set('G_TEST_BUILDDIR', meson.current_build_dir())
test_env.set('LC_ALL', 'C.UTF-8')

subdir('workloads')
subdir('unit')
