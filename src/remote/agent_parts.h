/* What the parts of the agent share. Private to them. */
#pragma once

#include "remote/connection.h"
#include "remote/values.h"

/* Past this many unsent bytes, rows and samples are dropped, and a command's output waits. */
#define PMON_MAX_BACKLOG_BYTES (1 << 20)

typedef struct {
    PmonConnection *connection;
    PmonLexicon *lexicon;
    gboolean is_lagging;    /* the client says that what was sent takes long to arrive */
    PmonComputer *computer; /* NULL until the client's hello */
    char *host;
    PmonFollowed *followed; /* or NULL */
} PmonAgentState;

typedef struct {
    PmonMessageKind kind;
    guint subject;
    PmonCoder *fields; /* a fault in them ends the agent, and nothing may then be done */
    PmonCoder *answer; /* for a question */
    GError *error;     /* in its place */
    gboolean is_answered_later;
} PmonAgentMessage;

static inline PmonCoder pmon_agent_message(const PmonAgentState *state, PmonMessageKind kind,
                                           guint subject)
{
    return pmon_coder_for_writing(state->lexicon, kind, subject);
}

/* One that tells of success, for its fields to be added. */
static inline PmonCoder pmon_agent_answer(const PmonAgentState *state, guint serial)
{
    PmonCoder answer = pmon_agent_message(state, PMON_SAY_ANSWER, serial);
    pmon_code_number(&answer, 0, 0);
    return answer;
}

static inline gboolean pmon_agent_is_congested(const PmonAgentState *state)
{
    return state->is_lagging || pmon_connection_backlog(state->connection) > PMON_MAX_BACKLOG_BYTES;
}
