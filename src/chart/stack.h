/* Percentages as areas on top of each other, kept as an image that scrolls. */
#pragma once

#include "chart/strip.h"

#define PMON_MAX_LAYERS 8

typedef struct PmonStack PmonStack;

PmonStack *pmon_stack_new(void);
void pmon_stack_free(PmonStack *stack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonStack, pmon_stack_free)

/* The history's series, topmost first. */
void pmon_stack_set_layers(PmonStack *stack, const guint *series, guint count);
PmonColour pmon_stack_colour(const PmonStyle *style, guint layer);

/* As pmon_strip_update(). Where any layer has no value, all have a gap. */
PmonChanges pmon_stack_update(PmonStack *stack, const PmonHistory *history, const PmonView *view,
                              int width, int height, double scale, const PmonStyle *style);
cairo_surface_t *pmon_stack_surface(const PmonStack *stack);
/* From 0 to 100, and never another. */
PmonValueAxis *pmon_stack_axis(PmonStack *stack);
/* The one that covers @percent at @time_ns, or -1. */
int pmon_stack_layer_at(const PmonStack *stack, const PmonHistory *history, gint64 time_ns,
                        double percent);
