executable('drag_source', 'drag_source.c', dependencies: gtk_dep, override_options: ['b_sanitize=none'])
