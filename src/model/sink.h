/* Where a feed's schema, frames and samples go. A sink's own struct begins with a PmonSink. */
#pragma once

#include "model/frame.h"
#include "model/schema.h"

typedef struct PmonSink PmonSink;
typedef struct PmonSampleBatch PmonSampleBatch;

/* Any of them may be NULL. What they are given lasts for the call, unless they take a reference. */
typedef struct {
    /* Comes before the first frame, and whenever the feed has learned more. */
    void (*schema)(PmonSink *sink, const PmonSchema *schema);
    /* Has the entities and columns of the last schema. */
    void (*frame)(PmonSink *sink, const PmonFrame *frame);
    void (*samples)(PmonSink *sink, const PmonSampleBatch *batch);
    /* Ends a delivery. Unless @is_urgent, output may wait for a later one. */
    gboolean (*flush)(PmonSink *sink, gboolean is_urgent, GError **error);
} PmonSinkOps;

struct PmonSink {
    const PmonSinkOps *ops;
};

static inline void pmon_sink_schema(PmonSink *sink, const PmonSchema *schema)
{
    if (sink->ops->schema)
        sink->ops->schema(sink, schema);
}

static inline void pmon_sink_frame(PmonSink *sink, const PmonFrame *frame)
{
    if (sink->ops->frame)
        sink->ops->frame(sink, frame);
}

static inline void pmon_sink_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    if (sink->ops->samples)
        sink->ops->samples(sink, batch);
}

static inline gboolean pmon_sink_flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    return !sink->ops->flush || sink->ops->flush(sink, is_urgent, error);
}
