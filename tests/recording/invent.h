/* Random recordings, made of what is most likely to be misread. */
#pragma once

#include "model/frame.h"
#include "model/schema.h"

/* Its summer time ends during many of them. */
#define INVENTED_ZONE "CET-1CEST,M3.5.0,M10.5.0/3"

typedef struct {
    PmonSchema *schema;
    PmonFrame *frames;
    guint n_frames;
    PmonCell *cells;
} Invention;

Invention *invent_recording(GRand *random);
void invention_free(Invention *invention);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Invention, invention_free)
