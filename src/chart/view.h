/* The period that all graphs show, and its time axis. Widths and x are in logical pixels. */
#pragma once

#include "chart/style.h"
#include "dataset/history.h"
#include "model/request.h"

#define PMON_VIEW_DEFAULT_SPAN_NS (30 * PMON_NS_PER_S)
#define PMON_VIEW_MIN_SPAN_NS (10 * PMON_NS_PER_MS)
#define PMON_TIME_AXIS_HEIGHT 20
#define PMON_MAX_TIME_TICKS 32

typedef struct {
    gint64 end_ns, span_ns;
    gboolean live; /* the end follows the newest row */
} PmonView;

#define PMON_VIEW_LIVE ((PmonView){.span_ns = PMON_VIEW_DEFAULT_SPAN_NS, .live = TRUE})

/* These take the times of the oldest and newest data, and keep the view within them. Clamp after
 * new rows: it moves a live view along. A zoom or pan is live if it ends at the newest row. */
void pmon_view_clamp(PmonView *view, gint64 first_ns, gint64 last_ns);
/* A @factor above 1 shows more time. @anchor stays put: 0 is the left edge and 1 the right. */
void pmon_view_zoom(PmonView *view, double factor, double anchor, gint64 first_ns, gint64 last_ns);
/* By a share of the width; a negative one goes back in time. */
void pmon_view_pan(PmonView *view, double share, gint64 first_ns, gint64 last_ns);
/* Shows everything. */
void pmon_view_fit(PmonView *view, gint64 first_ns, gint64 last_ns);

double pmon_view_x(const PmonView *view, gint64 time_ns, double width);
gint64 pmon_view_time(const PmonView *view, double x, double width);

typedef enum {
    PMON_TIME_AGO,     /* "-30 s", "now" */
    PMON_TIME_ELAPSED, /* "20 s", "1:30" */
    PMON_TIME_OF_DAY,  /* "14:03:20" */
} PmonTimeKind;

typedef struct {
    PmonTimeKind kind;
    gint64 zero_ns; /* now, the recording's start, or a midnight */
} PmonTimeBase;

/* The local time of day, for a clock on which @time_ns was @wall_us since the Unix epoch. */
PmonTimeBase pmon_time_of_day(gint64 time_ns, gint64 wall_us);
/* One moment, with the decimals that steps of @step_ns need. */
char *pmon_time_format(PmonTimeBase base, gint64 time_ns, gint64 step_ns);

typedef struct {
    double x;
    char label[32];
} PmonTimeTick;

/* Unused bytes are zero, so memcmp() tells whether a cached drawing still holds. */
typedef struct {
    guint n_ticks;
    PmonTimeTick ticks[PMON_MAX_TIME_TICKS];
} PmonTimeAxis;

void pmon_time_axis_init(PmonTimeAxis *axis, const PmonView *view, PmonTimeBase base, double width);
/* Below a plot whose lower left corner is at the origin. Labels stay within its width. */
void pmon_time_axis_draw(const PmonTimeAxis *axis, cairo_t *cr, double width,
                         const PmonStyle *style);
