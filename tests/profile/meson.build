# Programs to be profiled. The two at a fixed address differ only in a function's name.
unsanitized = ['b_sanitize=none']
profiled_library = shared_library('profiled', 'profiled_library.c', override_options: unsanitized)
programs = [two_functions, two_callers, profiled_library]
foreach name, variant : {
  'profiled': {'work': 'plain_work', 'pie': true, 'id': 'sha1'},
  'profiled_no_id': {'work': 'plain_work', 'pie': true, 'id': 'none'},
  'profiled_one': {'work': 'first_work', 'pie': false, 'id': 'sha1'},
  'profiled_two': {'work': 'other_work', 'pie': false, 'id': 'sha1'},
}
  programs += executable(name, 'profiled.c',
    c_args: '-DWORK=' + variant['work'],
    pie: variant['pie'],
    link_args: ['-Wl,--build-id=' + variant['id'], variant['pie'] ? [] : '-no-pie'],
    dependencies: [thread_dep, dependency('dl')],
    override_options: unsanitized)
endforeach

executable('name_offsets', 'name_offsets.c', dependencies: engine_dep)

profile_rig = static_library('profile_rig', 'rig.c', 'stacks.c', dependencies: engine_dep)
foreach name : ['counters', 'modules', 'names', 'runtimes', 'shares', 'samples', 'stacks', 'symbols', 'waits']
  test('profile-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: profile_rig, dependencies: engine_dep),
    depends: programs, env: test_env, protocol: 'tap', timeout: 300)
endforeach
