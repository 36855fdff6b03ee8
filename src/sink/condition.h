/* What a trigger waits for: "ipc<0.5 for 200ms". Errors are of usage. */
#pragma once

#include "model/request.h"
#include "model/schema.h"

/* For the time that a condition holds, and for those kept before and after. */
#define PMON_MAX_CATCH_TIME_NS (3600 * PMON_NS_PER_S)

typedef struct {
    guint column;
    gboolean is_below, is_inclusive;
    double threshold; /* in the column's unit */
    gint64 hold_ns;
} PmonCondition;

/* The column's name in @text. This checks all that needs no schema. */
char *pmon_condition_name(const char *text, GError **error);
/* By its spec, label, heading or title, in any letter case. */
gboolean pmon_condition_find_column(const PmonSchema *schema, const char *name, guint *column,
                                    GError **error);
gboolean pmon_condition_parse(const char *text, const PmonSchema *schema, PmonCondition *condition,
                              GError **error);
/* As pmon_condition_parse() reads it. */
char *pmon_condition_text(const PmonCondition *condition, const PmonSchema *schema);

/* Never by a gap. */
gboolean pmon_condition_is_met(const PmonCondition *condition, double value);
/* Why its column has no counter at all; OK also if its program may yet publish it. */
PmonVerdict pmon_condition_obstacle(const PmonCondition *condition, const PmonSchema *schema);
/* Fails if no value could meet it, or every value would. */
gboolean pmon_condition_check_range(const PmonCondition *condition, const PmonSchema *schema,
                                    GError **error);
/* Whether it asks for a count below zero, or a share beyond its ends. */
gboolean pmon_condition_is_out_of_range(const PmonCondition *condition, const PmonSchema *schema);
