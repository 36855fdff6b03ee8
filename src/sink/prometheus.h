/* Running totals of a feed's frames, in Prometheus's text format. docs/prometheus.md has the names.
 */
#pragma once

#include "model/sink.h"

#define PMON_PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

typedef struct PmonPrometheus PmonPrometheus;

PmonPrometheus *pmon_prometheus_new(void);
void pmon_prometheus_free(PmonPrometheus *prometheus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonPrometheus, pmon_prometheus_free)

/* For a feed whose columns and entities stay the same. */
PmonSink *pmon_prometheus_sink(PmonPrometheus *prometheus);
/* As of the last frame, and borrowed until the next. It needs a schema. */
const GString *pmon_prometheus_text(PmonPrometheus *prometheus);
