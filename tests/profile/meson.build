# Programs to be profiled. The two at a fixed address differ only in a function's name.
unsanitized = ['b_sanitize=none']
subject_library = shared_library('subject', 'subject_library.c', override_options: unsanitized)
subjects = [two_functions, subject_library]
foreach name, variant : {
  'subject': {'work': 'plain_work', 'pie': true, 'id': 'sha1'},
  'subject_no_id': {'work': 'plain_work', 'pie': true, 'id': 'none'},
  'subject_one': {'work': 'first_work', 'pie': false, 'id': 'sha1'},
  'subject_two': {'work': 'other_work', 'pie': false, 'id': 'sha1'},
}
  subjects += executable(name, 'subject.c',
    c_args: '-DWORK=' + variant['work'],
    pie: variant['pie'],
    link_args: ['-Wl,--build-id=' + variant['id'], variant['pie'] ? [] : '-no-pie'],
    dependencies: [thread_dep, dependency('dl')],
    override_options: unsanitized)
endforeach

profile_rig = static_library('profile_rig', 'rig.c', dependencies: engine_dep)
foreach name : ['counters', 'names', 'shares', 'samples', 'symbols']
  test('profile-' + name,
    executable('test_' + name, 'test_' + name + '.c',
      link_with: profile_rig, dependencies: engine_dep),
    depends: subjects, env: test_env, protocol: 'tap', timeout: 300)
endforeach
