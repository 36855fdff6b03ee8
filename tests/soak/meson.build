executable('soak', 'soak.c', dependencies: ui_dep)
