# Programs for the guest, where bed.py puts each on the PATH.
executable('as_user', 'as_user.c')
executable('stand_in_pkexec', 'stand_in_pkexec.c')
executable('hold_counters', 'hold_counters.c')
executable('drive_monitor', 'drive_monitor.c', dependencies: engine_dep)
if get_option('gui')
  executable('red_window', 'red_window.c', dependencies: dependency('gtk4', include_type: 'system'))
endif
