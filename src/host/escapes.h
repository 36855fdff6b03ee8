/* When a program had processes that its events did not follow. Times are on CLOCK_MONOTONIC.
 *
 * The kernel takes all events from a process whose exec changes its privileges or is of a file that
 * it may not read. Its records then show an exec and an exit, and no code mapped in between. */
#pragma once

#include "model/reason.h"
#include "model/request.h"

typedef struct PmonEscapes PmonEscapes;

PmonEscapes *pmon_escapes_new(void);
void pmon_escapes_free(PmonEscapes *escapes);

/* The kernel's records, in the order of time. */
void pmon_escapes_note_exec(PmonEscapes *escapes, pid_t pid, const char *name, gint64 time_ns);
void pmon_escapes_note_mapping(PmonEscapes *escapes, pid_t pid);
void pmon_escapes_note_exit(PmonEscapes *escapes, pid_t pid);
void pmon_escapes_note_loss(PmonEscapes *escapes, gint64 until_ns);

/* For a process that this user may not look into. */
void pmon_escapes_add_protected(PmonEscapes *escapes, pid_t pid, gint64 since_ns);
/* Adds all of @target's that are so, for want of records. */
void pmon_escapes_search(PmonEscapes *escapes, const PmonTarget *target, gint64 since_ns);

/* A process counts as running until a call of this finds that it has ended. */
void pmon_escapes_check_ends(PmonEscapes *escapes, gint64 now_ns);
/* Without a reason, unless one ran in the period. */
PmonVerdict pmon_escapes_during(const PmonEscapes *escapes, gint64 from_ns, gint64 to_ns);
