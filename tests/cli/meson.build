shared_library('wall_clock', 'wall_clock.c', override_options: ['b_sanitize=none'])
