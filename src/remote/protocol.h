/* What passes between a client and `pmon agent`, after the agent's greeting.
 *
 * A message is its length, its kind, its subject and its fields, in the numbers of
 * model/wire.h. A reader passes over a kind that it does not know, and fields after those that
 * it knows; any other change needs a new PMON_PROTOCOL. */
#pragma once

#define PMON_PROTOCOL 1

#define PMON_MAX_MESSAGE_BYTES (32 << 20)
#define PMON_MAX_REMOTE_FEEDS 16
#define PMON_MAX_REMOTE_CELLS (1 << 18)
#define PMON_MAX_REMOTE_NS G_GINT64_CONSTANT(1000000000000000000)

/* The client beats, and the agent echoes. Each takes so many beats' silence for a dead link. */
#define PMON_BEAT_MS 2000
#define PMON_CLIENT_PATIENCE_BEATS 8
#define PMON_AGENT_PATIENCE_BEATS 10
/* While this many echoes are on their way, the link is too slow for rows and samples. */
#define PMON_LAGGING_BEATS 2

typedef enum {
    /* From the agent. */
    PMON_SAY_ANSWER,  /* to the subject: 0 and its fields; or 1 + a PmonError, and the message */
    PMON_SAY_ECHO,    /* the frames' clock */
    PMON_SAY_REASON,  /* defines the next number for one */
    PMON_SAY_PROBLEM, /* with the user's files there */
    PMON_SAY_SCHEMA,  /* of the subject, a feed: the number of its start, and the schema */
    PMON_SAY_FRAME,   /* of a feed: whether it stands for dropped ones, and so has no cells */
    PMON_SAY_SAMPLES, /* of a feed: a message of recording/sample_encoder.h */
    PMON_SAY_NEWS,    /* of a feed: a sentence, and whether it is an error */
    PMON_SAY_OUTPUT,  /* of the subject, a program: a PmonOutlet, and bytes */
    PMON_SAY_END,     /* of a program: its status */

    /* From the client, without an answer. */
    PMON_TELL_BEAT = 32, /* how many echoes it still waits for */
    PMON_TELL_CLOSE,     /* the subject, a feed */
    PMON_TELL_SIGNAL,    /* the subject, a program: the signal */
    PMON_TELL_ALIVE,     /* in place of beats, while the client is blocked */

    /* From the client; the subject is a serial number for the answer. */
    PMON_ASK_HELLO = 64, /* comes first, and once */
    PMON_ASK_START,      /* from here to SETTLE, a feed's number comes first */
    PMON_ASK_STOP,
    PMON_ASK_CATCH_UP,
    PMON_ASK_SAMPLE,
    PMON_ASK_SETTLE,
    PMON_ASK_FOLLOW,
    PMON_ASK_RELEASE,
    PMON_ASK_EVENTS, /* from here to FIRST_RUN, a target comes first */
    PMON_ASK_DESCRIPTION,
    PMON_ASK_PRESETS,
    PMON_ASK_FIT,
    PMON_ASK_FIRST_RUN,
    PMON_ASK_LOADS,
    PMON_ASK_PROCESSES,
    PMON_ASK_CGROUPS,
    PMON_ASK_CGROUP,
    PMON_ASK_TASK,
    PMON_ASK_SOURCE,
    PMON_ASK_SAVE_PRESET,
    PMON_ASK_IMPORT_LIST,
    PMON_ASK_TREE, /* a target comes first */
    PMON_N_MESSAGE_KINDS,
} PmonMessageKind;

/* Where a command writes. One of pmon's own has its result apart from the program's output. */
typedef enum {
    PMON_OUTLET_STDOUT,
    PMON_OUTLET_STDERR,
    PMON_OUTLET_RESULT,
    PMON_N_OUTLETS
} PmonOutlet;

/* The hidden option with which an agent runs one of pmon's own commands: "FD:HOST". */
#define PMON_FOR_AGENT_OPTION "for-agent"
