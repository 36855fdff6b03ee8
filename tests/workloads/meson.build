# Programs with known counts. Sanitizers would add their own faults and instructions.
foreach name : ['bursts', 'crew', 'restless', 'spike', 'touch_pages']
  executable(name, name + '.c', dependencies: thread_dep, override_options: ['b_sanitize=none'])
endforeach
two_functions = executable('two_functions', 'two_functions.c',
  override_options: ['b_sanitize=none'])
executable('known_loop', 'known_loop.c', link_args: '-static',
  override_options: ['b_sanitize=none'])

# As distributions build programs: with frame pointers, and without.
two_callers = []
foreach name, flag : {
  'two_callers': '-fomit-frame-pointer',
  'two_callers_fp': '-fno-omit-frame-pointer',
}
  two_callers += executable(name, 'two_callers.c', c_args: flag, dependencies: thread_dep,
    override_options: ['b_sanitize=none', 'optimization=2'])
endforeach
