/* The words and figures on a plot, each with what it is about. */
#pragma once

#include "chart/timeline.h"

/* All of a dataset's entities, with their values pooled. */
#define PMON_ALL_ENTITIES G_MAXUINT

/* Any of them may be NULL. */
typedef struct {
    char *value, *value_scope;   /* the large figure: of now, the pointer or the selection */
    char *detail, *detail_scope; /* a period's figures; or why the value is absent or partial */
    char *brief;                 /* fewer of these figures, for where they do not fit */
    char *reason;                /* why the whole plot is grey */
} PmonReadout;

PmonReadout pmon_readout(const PmonDataset *dataset, const PmonTimeline *timeline, guint entity,
                         guint column);
/* Without the pointer's value or the latest, as befits a picture. */
PmonReadout pmon_readout_of_period(const PmonDataset *dataset, const PmonTimeline *timeline,
                                   guint entity, guint column);
void pmon_readout_clear(PmonReadout *readout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonReadout, pmon_readout_clear)
/* All of it in one line, for a screen reader. */
char *pmon_readout_speech(const PmonReadout *readout);

/* What narrows or widens a column's meaning, or NULL. */
char *pmon_column_notes(const PmonColumn *column);
/* The title with these notes. */
char *pmon_column_long_title(const PmonColumn *column);
char *pmon_column_tooltip(const PmonColumn *column);
/* "CPU 2 (logical 6)" */
char *pmon_entity_title(const PmonEntity *entity);
