chart_needs = [
  engine_dep,
  dependency('pangocairo', include_type: 'system'),
  dependency('cairo-svg', include_type: 'system'),
]
chart_lib = static_library('chart',
  files('axis.c', 'bands.c', 'baseline.c', 'canvas.c', 'export.c', 'flame.c', 'flame_export.c',
    'flame_paint.c', 'flame_words.c', 'heatmap.c', 'outline.c', 'picture_file.c', 'raster.c',
    'readout.c', 'shades.c', 'stack.c', 'strip.c', 'style.c', 'timeline.c', 'trace.c', 'view.c'),
  dependencies: chart_needs)
chart_dep = declare_dependency(link_with: chart_lib, dependencies: chart_needs)
