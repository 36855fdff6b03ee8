/* The client's end: questions and their answers, what the agent says unasked, and connecting again
 * when the link is lost. It works in the default main loop. */
#pragma once

#include "remote/coder.h"
#include "remote/ssh.h"

typedef struct PmonLink PmonLink;

typedef struct {
    /* Each time that an agent has greeted. Questions work from here on. */
    gboolean (*connected)(gpointer data, GError **error);
    /* All that was received before has been delivered. */
    void (*lost)(gpointer data);
    /* A fault in @fields ends the connection. */
    void (*received)(guint kind, guint subject, PmonCoder *fields, gpointer data);
    /* After some messages. */
    void (*delivered)(gpointer data);
    void (*told)(const char *text, gboolean is_error, gpointer data);
    gpointer data;
} PmonLinkListener;

/* Somebody who asks in a dialog has a window, so no answer is waited for long. */
PmonLink *pmon_link_new(const char *host, PmonPrompting prompting,
                        const PmonLinkListener *listener);
void pmon_link_free(PmonLink *link);
/* Runs the main loop until it is up for the first time, or has failed. */
gboolean pmon_link_open(PmonLink *link, GError **error);
/* After a login that was given up: asks the user once more. */
void pmon_link_try_again(PmonLink *link);
gboolean pmon_link_is_up(const PmonLink *link);
/* Why a question has no answer. */
PmonVerdict pmon_link_verdict(const PmonLink *link);

/* Our frames' clock: the agent's own, but going on evenly from one connection to the next. */
gint64 pmon_link_now_ns(const PmonLink *link);
/* What to add to the present agent's times. */
gint64 pmon_link_offset_ns(const PmonLink *link);
/* For a new connection, whose clock shows @far_ns. */
void pmon_link_set_clock(PmonLink *link, gint64 far_ns);

PmonCoder pmon_link_message(PmonLink *link, PmonMessageKind kind, guint subject);
/* Dropped while the link is down. */
void pmon_link_tell(PmonLink *link, const PmonCoder *message);

typedef struct {
    PmonLink *link;
    guint serial;
    PmonCoder fields; /* the question's to write, and then the answer's to read */
    GBytes *answer;
    gboolean is_patient;   /* it waits for as long as the link is up */
    gboolean was_answered; /* so a failure is the agent's own */
} PmonQuestion;

PmonQuestion pmon_question_begin(PmonLink *link, PmonMessageKind kind);
/* Blocks. What else arrives meanwhile is kept for later. After a failure, the fields read as after
 * a fault. */
gboolean pmon_question_ask(PmonQuestion *call, GError **error);
/* Calls @done at the answer, or once there can be none. That may be before it returns. */
void pmon_question_ask_async(PmonQuestion *call, GSourceOnceFunc done, gpointer data);
/* After the answer is read: whether it was sound. If not, the connection ends. */
gboolean pmon_question_end(PmonQuestion *call, GError **error);
void pmon_question_clear(PmonQuestion *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonQuestion, pmon_question_clear)

/* Hands on at once the kept messages about @subject of the kinds from @first to @last. */
void pmon_link_deliver(PmonLink *link, PmonMessageKind first, PmonMessageKind last, guint subject);
