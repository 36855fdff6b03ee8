/* Which counters a cell needs. For planner.c and allocate.c. */
#pragma once

#include "monitor/plan.h"

/* The column's measures must be resolved. */
void pmon_binding_init(PmonPlan *plan, guint entity, guint column);
void pmon_binding_clear(PmonBinding *binding);
/* Sets the verdict from those of the parts. */
void pmon_binding_judge(const PmonPlan *plan, PmonBinding *binding);
#define PMON_ALL_EVENTS G_MAXUINT

/* With sharing: has the part use the counters of one set of groups for @event. */
void pmon_part_take_turn(PmonPlan *plan, PmonPart *part, guint event, guint turn);
/* A counter that can stand witness for a type of core. It may be open already. */
PmonCounter *pmon_plan_witness(PmonPlan *plan, const PmonCoreType *type);

gboolean pmon_event_follows_programs(const PmonEvent *event);
