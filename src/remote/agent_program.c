#include "remote/agent_program.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/ioctl.h>

#include "host/install.h"
#include "model/error.h"

#define READ_BYTES 65536

typedef struct {
    PmonAgentProgram *program;
    int fd; /* -1 for none */
    guint watch;
} Pipe;

struct PmonAgentProgram {
    PmonAgentState *state;
    guint number;
    Pipe pipes[PMON_N_OUTLETS];
};

static void close_pipe(Pipe *pipe)
{
    g_clear_handle_id(&pipe->watch, g_source_remove);
    if (pipe->fd >= 0)
        close(pipe->fd);
    pipe->fd = -1;
}

/* Returns how much it was; 0 if there is nothing, for now or for good. */
static gsize relay(Pipe *pipe)
{
    PmonAgentProgram *program = pipe->program;
    char bytes[READ_BYTES];
    gssize got = TEMP_FAILURE_RETRY(read(pipe->fd, bytes, sizeof bytes));
    if (got <= 0) {
        if (!got || errno != EAGAIN)
            close_pipe(pipe);
        return 0;
    }
    g_auto(PmonCoder) message =
        pmon_agent_message(program->state, PMON_SAY_OUTPUT, program->number);
    pmon_code_number(&message, pipe - program->pipes, PMON_N_OUTLETS);
    pmon_code_bytes(&message, bytes, got);
    pmon_connection_send(program->state->connection, &message);
    return got;
}

/* As under ssh, a command waits while the link is full. It leaves room for the rows. */
static gboolean on_output(int fd, GIOCondition condition, gpointer data)
{
    Pipe *pipe = data;
    PmonConnection *connection = pipe->program->state->connection;
    relay(pipe);
    pmon_connection_flush(connection);
    if (pmon_connection_backlog(connection))
        g_clear_handle_id(&pipe->watch, g_source_remove);
    return G_SOURCE_CONTINUE;
}

void pmon_agent_program_read_on(PmonAgentProgram *program)
{
    for (Pipe *pipe = program->pipes; pipe < program->pipes + PMON_N_OUTLETS; pipe++) {
        if (pipe->fd >= 0 && !pipe->watch)
            pipe->watch = g_unix_fd_add(pipe->fd, G_IO_IN, on_output, pipe);
    }
}

/* A daemon that the command has started may keep the pipes, so their end is not waited for. */
static void on_end(gpointer data)
{
    PmonAgentProgram *program = data;
    for (Pipe *pipe = program->pipes; pipe < program->pipes + PMON_N_OUTLETS; pipe++) {
        int left = 0;
        if (pipe->fd >= 0)
            ioctl(pipe->fd, FIONREAD, &left);
        for (gsize got = 1; got && left > 0; left -= (int)got)
            got = relay(pipe);
    }
    g_auto(PmonCoder) message = pmon_agent_message(program->state, PMON_SAY_END, program->number);
    pmon_code_number(&message, pmon_followed_wait(program->state->followed), G_MAXUINT8);
    pmon_connection_send(program->state->connection, &message);
    pmon_connection_flush(program->state->connection);
}

static void drop(PmonAgentProgram *program)
{
    for (guint i = 0; i < PMON_N_OUTLETS; i++)
        close_pipe(&program->pipes[i]);
    if (program->state->followed)
        pmon_followed_signal(program->state->followed, SIGHUP);
    g_clear_pointer(&program->state->followed, pmon_followed_free);
}

static GStrv own_command(const PmonAgentState *state, char *const *words, int result_fd)
{
    g_autofree char *own = pmon_own_executable();
    g_autofree char *option =
        g_strdup_printf("--" PMON_FOR_AGENT_OPTION "=%d:%s", result_fd, state->host);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add_many(all, own ? own : "pmon", words[0], option, NULL);
    g_strv_builder_addv(all, (const char **)words + 1);
    return g_strv_builder_end(all);
}

/* The child is forked while our own two outputs are the pipes. Sets @readers. */
static PmonFollowed *prepare_command(PmonAgentState *state, char *const *words, gboolean is_own,
                                     int readers[PMON_N_OUTLETS], GError **error)
{
    int writers[PMON_N_OUTLETS], kept[PMON_OUTLET_RESULT];
    guint n_pipes = 0, n_wanted = is_own ? PMON_N_OUTLETS : PMON_OUTLET_RESULT;
    for (int ends[2]; n_pipes < n_wanted && g_unix_open_pipe(ends, FD_CLOEXEC, error); n_pipes++) {
        readers[n_pipes] = ends[0];
        writers[n_pipes] = ends[1];
        g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);
    }
    PmonFollowed *followed = NULL;
    if (n_pipes == n_wanted) {
        g_auto(GStrv) own = is_own ? own_command(state, words, writers[PMON_OUTLET_RESULT]) : NULL;
        if (is_own)
            fcntl(writers[PMON_OUTLET_RESULT], F_SETFD, 0);
        for (int i = 0; i < PMON_OUTLET_RESULT; i++) {
            kept[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0);
            dup2(writers[i], STDOUT_FILENO + i);
        }
        followed = state->computer->ops->follow(
            state->computer, &(PmonProgramChoice){.command = own ? own : words}, error);
        for (int i = 0; i < PMON_OUTLET_RESULT; i++) {
            dup2(kept[i], STDOUT_FILENO + i);
            close(kept[i]);
        }
    }
    for (guint i = 0; i < n_pipes; i++) {
        close(writers[i]);
        if (!followed)
            close(readers[i]);
    }
    return followed;
}

static void follow(PmonAgentProgram *program, PmonAgentMessage *message)
{
    PmonAgentState *state = program->state;
    PmonProgramChoice choice = {0};
    pmon_code_choice(message->fields, &choice);
    g_auto(GStrv) words = (GStrv)choice.command;
    g_autoptr(GArray) ids = choice.ids;
    gboolean is_own = pmon_code_number(message->fields, 0, 1);
    if (!pmon_coder_is_sound(message->fields))
        return;
    int readers[PMON_N_OUTLETS] = {-1, -1, -1};
    PmonFollowed *followed =
        words ? prepare_command(state, words, is_own, readers, &message->error)
              : state->computer->ops->follow(state->computer, &choice, &message->error);
    if (!followed)
        return;
    drop(program);
    state->followed = followed;
    followed->on_end = on_end;
    followed->data = program;
    program->number = message->subject;
    for (guint i = 0; i < PMON_N_OUTLETS; i++)
        program->pipes[i].fd = readers[i];
    pmon_agent_program_read_on(program);
    pmon_code_followed(message->answer, followed);
}

void pmon_agent_program_handle(PmonAgentProgram *program, PmonAgentMessage *message)
{
    PmonFollowed *followed = program->state->followed;
    if (message->kind == PMON_ASK_FOLLOW) {
        follow(program, message);
    } else if (!followed) {
        pmon_fail(&message->error, _("No program is being followed."));
    } else if (message->kind == PMON_ASK_RELEASE) {
        pmon_followed_release(followed, &message->error);
    } else {
        int number = (int)pmon_code_number(message->fields, 0, NSIG - 1);
        if (number && message->subject == program->number)
            pmon_followed_signal(followed, number);
    }
}

PmonAgentProgram *pmon_agent_program_new(PmonAgentState *state)
{
    PmonAgentProgram *program = g_new(PmonAgentProgram, 1);
    *program = (PmonAgentProgram){.state = state};
    for (guint i = 0; i < PMON_N_OUTLETS; i++)
        program->pipes[i] = (Pipe){.program = program, .fd = -1};
    return program;
}

void pmon_agent_program_free(PmonAgentProgram *program)
{
    drop(program);
    g_free(program);
}
