/* What the encoder and the decoder of samples agree on. docs/samples-file.md describes it, and
 * none of these numbers may change. */
#pragma once

#include "model/sample.h"
#include "model/wire.h"

#define PMON_CODED_MESSAGE_BYTES (4 << 20)
#define PMON_CODED_TEXT_BYTES 4096
#define PMON_CODED_REASON_DEPTH 16
/* Times, weights and counts, so that sums of a few do not overflow. */
#define PMON_CODED_LARGEST (G_GINT64_CONSTANT(1) << 61)
#define PMON_CODED_MOST_SAMPLES ((G_GUINT64_CONSTANT(1) << 56) - 1)

/* Each definition since the last reset, and each line in one, costs this much and the length of
 * every text that it names. */
#define PMON_CODED_ENTRY_COST 32
#define PMON_CODED_TABLE_COST (128 << 20)

/* In the order that a message has them. */
typedef enum {
    PMON_SECTION_RESET,
    PMON_SECTION_TEXTS,
    PMON_SECTION_REASONS,
    PMON_SECTION_STATE,
    PMON_SECTION_SPANS,
    PMON_SECTION_LOSSES,
    PMON_SECTION_THREADS,
    PMON_SECTION_LOCATIONS,
    PMON_SECTION_CALLS,
    PMON_SECTION_SAMPLES,
    PMON_N_SECTIONS,
} PmonSection;

/* Flags of the state; a span has the first two. */
enum {
    PMON_CODED_BY_CPU_TIME = 1 << 0,
    PMON_CODED_USER_ONLY = 1 << 1,
    PMON_CODED_PAUSED = 1 << 2,
    PMON_CODED_HAS_WAITS = 1 << 3,
};

enum { PMON_CODED_UNLOCKABLE = 1, PMON_CODED_CONTENDED = 2, PMON_CODED_EXHAUSTED = 4 };

enum { PMON_CODED_SPARES_WAITS = 1, PMON_CODED_SPARES_RUNNING = 2 };

/* A sample's first number: PMON_CODED_BY_CPU_TIME, these, and above them its state and the end of
 * its stack. The first three announce a field that is else as usual. */
enum {
    PMON_CODED_NEW_THREAD = 1 << 1,
    PMON_CODED_NEW_WEIGHT = 1 << 2,
    PMON_CODED_HAS_COUNT = 1 << 3,
    PMON_CODED_STATE_SHIFT = 4,
    PMON_CODED_STACK_END_SHIFT = 6,
};

/* In place of twice a whole weight: the bits of a double follow. */
#define PMON_CODED_FRACTION 1

typedef union {
    double value;
    guint64 bits;
} PmonCodedDouble;

/* What the next sample of a message is told against. */
typedef struct {
    gint64 time_ns;
    guint32 thread;
    double weights[PMON_PREEMPTED + 1]; /* by state */
} PmonCodedPast;
