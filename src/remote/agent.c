#include "remote/agent.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "remote/agent_feeds.h"
#include "remote/agent_program.h"
#include "remote/agent_questions.h"

/* Answers and names are never dropped, so a client that takes none must be given up. */
#define MAX_UNSENT_BYTES (4 * (gsize)PMON_MAX_MESSAGE_BYTES)

struct PmonAgent {
    PmonAgentState state;
    PmonAgentComputerFunc make_computer;
    gpointer data;
    PmonAgentFeeds *feeds;
    PmonAgentProgram *program;
    GSource *deadline;
    gboolean is_done, met_fault;
};

static void send_now(const PmonCoder *message, gpointer agent)
{
    pmon_connection_send(((PmonAgent *)agent)->state.connection, message);
}

static gint64 frames_clock_ns(const PmonAgentState *state)
{
    PmonKernel *kernel =
        state->computer ? state->computer->context->host->kernel : pmon_kernel_real();
    return pmon_kernel_frame_time_ns(kernel);
}

static void answer_hello(PmonAgent *agent, PmonAgentMessage *message)
{
    PmonAgentState *state = &agent->state;
    g_auto(PmonHello) hello = {0};
    pmon_code_hello(message->fields, &hello);
    if (!pmon_coder_require(message->fields, !state->computer))
        return;
    state->computer = agent->make_computer(&hello, agent->data, &message->error);
    if (!state->computer)
        return;
    state->host = g_steal_pointer(&hello.host);
    g_autofree char *boot_id =
        pmon_host_read(state->computer->context->host, "/proc/sys/kernel/random/boot_id");
    pmon_code_welcome(message->answer, &(PmonWelcome){.boot_id = boot_id,
                                                      .now_ns = frames_clock_ns(state),
                                                      .cores = state->computer->cores});
}

static void echo(PmonAgent *agent, PmonCoder *fields)
{
    guint n_awaited = pmon_code_number(fields, 0, G_MAXUINT);
    /* It goes on dropping until the link has caught up. */
    agent->state.is_lagging = n_awaited >= (agent->state.is_lagging ? 1 : PMON_LAGGING_BEATS);
    g_auto(PmonCoder) message = pmon_agent_message(&agent->state, PMON_SAY_ECHO, 0);
    pmon_code_number(&message, frames_clock_ns(&agent->state), PMON_MAX_REMOTE_NS);
    send_now(&message, agent);
}

static void handle(PmonAgent *agent, PmonAgentMessage *message)
{
    PmonMessageKind kind = message->kind;
    if (kind == PMON_TELL_ALIVE)
        return;
    if (kind == PMON_TELL_BEAT)
        echo(agent, message->fields);
    else if (kind == PMON_ASK_HELLO)
        answer_hello(agent, message);
    else if (!pmon_coder_require(message->fields, agent->state.computer != NULL))
        return;
    else if (kind == PMON_TELL_CLOSE || (kind >= PMON_ASK_START && kind <= PMON_ASK_SETTLE))
        pmon_agent_feeds_handle(agent->feeds, message);
    else if (kind == PMON_TELL_SIGNAL || kind == PMON_ASK_FOLLOW || kind == PMON_ASK_RELEASE)
        pmon_agent_program_handle(agent->program, message);
    else if (kind >= PMON_ASK_EVENTS && kind < PMON_N_MESSAGE_KINDS)
        pmon_agent_answer_question(&agent->state, message);
    else
        pmon_fail(&message->error,
                  _("The pmon on %s is too old for that. Update perfmonitor-cli there."),
                  agent->state.host);
}

static void send_problems(PmonAgent *agent)
{
    PmonComputer *computer = agent->state.computer;
    for (char *problem; computer && (problem = computer->ops->take_problem(computer));
         g_free(problem)) {
        g_auto(PmonCoder) message = pmon_agent_message(&agent->state, PMON_SAY_PROBLEM, 0);
        pmon_put_text(&message, problem, PMON_TEXT_NAME);
        send_now(&message, agent);
    }
}

static void send_failure(PmonAgent *agent, guint serial, const GError *error)
{
    g_auto(PmonCoder) answer = pmon_agent_message(&agent->state, PMON_SAY_ANSWER, serial);
    pmon_code_number(&answer, 1 + g_error_matches(error, PMON_ERROR, PMON_ERROR_USAGE),
                     1 + PMON_ERROR_USAGE);
    pmon_put_text(&answer, error->message, PMON_TEXT_NAME);
    send_now(&answer, agent);
}

/* FALSE for a fault. */
static gboolean take(PmonAgent *agent, PmonWire bytes)
{
    guint kind, subject;
    PmonCoder fields = pmon_coder_for_reading(agent->state.lexicon, bytes.at, bytes.end - bytes.at,
                                              &kind, &subject);
    g_auto(PmonCoder) answer = pmon_agent_answer(&agent->state, subject);
    PmonAgentMessage message = {.kind = MIN(kind, PMON_N_MESSAGE_KINDS),
                                .subject = subject,
                                .fields = &fields,
                                .answer = &answer};
    if (pmon_coder_is_sound(&fields))
        handle(agent, &message);
    if (answer.bytes->len > PMON_MAX_MESSAGE_BYTES && !message.error)
        pmon_fail(&message.error, _("The answer is larger than %d MiB."),
                  PMON_MAX_MESSAGE_BYTES >> 20);
    g_autoptr(GError) error = message.error;
    if (!pmon_coder_is_sound(&fields))
        return FALSE;
    send_problems(agent);
    if (kind >= PMON_ASK_HELLO && error)
        send_failure(agent, subject, error);
    else if (kind >= PMON_ASK_HELLO && !message.is_answered_later)
        send_now(&answer, agent);
    return TRUE;
}

static void postpone_deadline(PmonAgent *agent)
{
    g_source_set_ready_time(agent->deadline, g_get_monotonic_time() + PMON_AGENT_PATIENCE_BEATS *
                                                                          PMON_BEAT_MS *
                                                                          G_TIME_SPAN_MILLISECOND);
}

static void on_input(gpointer data)
{
    PmonAgent *agent = data;
    PmonConnection *connection = agent->state.connection;
    agent->is_done |= pmon_connection_read(connection) < 0;
    PmonWire bytes;
    for (PmonNext next; !agent->is_done &&
                        (next = pmon_connection_next(connection, &bytes)) != PMON_NEXT_NOTHING;) {
        agent->met_fault = next == PMON_NEXT_GARBAGE || !take(agent, bytes);
        agent->is_done = agent->met_fault || pmon_connection_backlog(connection) > MAX_UNSENT_BYTES;
    }
    pmon_connection_flush(connection);
    postpone_deadline(agent);
}

static void on_room(gpointer agent)
{
    pmon_agent_program_read_on(((PmonAgent *)agent)->program);
}

static gboolean on_deadline(GSource *source, GSourceFunc unused, gpointer data)
{
    PmonAgent *agent = data;
    /* It may have been this process that did not run. */
    agent->is_done |= !pmon_connection_wait(agent->state.connection, 0);
    postpone_deadline(agent);
    return G_SOURCE_CONTINUE;
}

PmonAgent *pmon_agent_new(int input, int output, PmonAgentComputerFunc make_computer, gpointer data)
{
    static GSourceFuncs funcs = {.dispatch = on_deadline};
    PmonAgent *agent = g_new(PmonAgent, 1);
    *agent = (PmonAgent){
        .state = {.connection = pmon_connection_new(input, output, on_input, on_room, agent),
                  .lexicon = pmon_lexicon_new(send_now, agent)},
        .make_computer = make_computer,
        .data = data,
        .feeds = pmon_agent_feeds_new(&agent->state),
        .program = pmon_agent_program_new(&agent->state),
        .deadline = g_source_new(&funcs, sizeof(GSource)),
    };
    g_source_set_callback(agent->deadline, NULL, agent, NULL);
    postpone_deadline(agent);
    g_source_attach(agent->deadline, NULL);
    return agent;
}

gboolean pmon_agent_is_done(const PmonAgent *agent, GError **error)
{
    if (agent->met_fault)
        pmon_fail(error, _("The agent was sent what is not of its protocol."));
    return agent->is_done;
}

void pmon_agent_free(PmonAgent *agent)
{
    pmon_agent_feeds_free(agent->feeds);
    pmon_agent_program_free(agent->program);
    g_clear_pointer(&agent->state.computer, pmon_computer_free);
    g_source_destroy(agent->deadline);
    g_source_unref(agent->deadline);
    pmon_connection_free(agent->state.connection);
    pmon_lexicon_free(agent->state.lexicon);
    g_free(agent->state.host);
    g_free(agent);
}
