#include "conversation.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "dataset/dataset.h"
#include "feed/local_computer.h"
#include "feed/questions.h"
#include "model/error.h"
#include "model/printable.h"
#include "remote/agent.h"
#include "remote/connection.h"
#include "remote/remote_computer.h"

#define EDIT_BYTES 5
#define ROWS_US 30000

typedef enum { REPLACE, INSERT, REMOVE, CUT, REPEAT, UNFRAME, N_EDITS } Edit;

static GPtrArray *said[2]; /* of GString */
static gboolean is_recording, is_agent;
static int client_fds[2];
static PmonSshListener client;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
typeof(pmon_connection_send) __real_pmon_connection_send, __wrap_pmon_connection_send;
typeof(pmon_connection_next) __real_pmon_connection_next, __wrap_pmon_connection_next;
typeof(pmon_feed_sample) __real_pmon_feed_sample, __wrap_pmon_feed_sample;

void __wrap_pmon_connection_send(PmonConnection *connection, const PmonCoder *message)
{
    if (is_recording)
        g_ptr_array_add(said[FUZZ_OF_CLIENT],
                        g_string_new_len(message->bytes->str, (gssize)message->bytes->len));
    __real_pmon_connection_send(connection, message);
}

PmonNext __wrap_pmon_connection_next(PmonConnection *connection, PmonWire *message)
{
    PmonNext next = __real_pmon_connection_next(connection, message);
    if (is_recording && next == PMON_NEXT_MESSAGE)
        g_ptr_array_add(said[FUZZ_OF_AGENT],
                        g_string_new_len((const char *)message->at, message->end - message->at));
    return next;
}

void __wrap_pmon_feed_sample(PmonFeed *feed, const PmonSampleRequest *request)
{
    if (!is_agent)
        __real_pmon_feed_sample(feed, request);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

static void greet(gpointer unused)
{
    client.greeted(client_fds[0], client_fds[1], client.data);
}

/* These three stand in for ssh, which greets once. */
PmonSsh *pmon_ssh_start(const char *host, PmonPrompting prompting, const PmonSshListener *listener,
                        GError **error)
{
    client = *listener;
    g_idle_add_once(greet, NULL);
    return (PmonSsh *)&client;
}

void pmon_ssh_free(PmonSsh *ssh)
{
}

char *pmon_ssh_last_words(PmonSsh *ssh)
{
    return NULL;
}

static PmonComputerOps local_ops, tame_ops;

static PmonFollowed *follow_only_us(PmonComputer *computer, const PmonProgramChoice *choice,
                                    GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    PmonProgramChoice own = {.ids = g_array_append_vals(ids, &(pid_t){getpid()}, 1),
                             .are_threads = choice->are_threads};
    if (!choice->command)
        return local_ops.follow(computer, &own, error);
    pmon_fail(error, "No command is run here.");
    return NULL;
}

static PmonComputer *make_computer(const PmonHello *hello, gpointer unused, GError **error)
{
    PmonComputer *computer = pmon_local_computer_new(pmon_context_new(
        &(PmonContextOptions){.sysroot = fuzz_machine_root("vm"), .is_guest = TRUE}, NULL));
    local_ops = tame_ops = *computer->ops;
    tame_ops.follow = follow_only_us;
    computer->ops = &tame_ops;
    return computer;
}

void fuzz_be_agent(int input, int output)
{
    is_agent = TRUE;
    g_autoptr(PmonAgent) agent = pmon_agent_new(input, output, make_computer, NULL);
    while (!pmon_agent_is_done(agent, NULL))
        g_main_context_iteration(NULL, TRUE);
}

static void check_text(const char *text)
{
    g_assert_true(!text || pmon_is_printable(text));
}

static void count(PmonComputer *computer, PmonTarget target, PmonSplit split)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    g_autoptr(PmonFeed) feed = pmon_computer_new_feed(computer);
    PmonRequest request = {.specs = (const char *[]){"cs", "ipc", "x={faults}/{cs}", NULL},
                           .target = target,
                           .split = split,
                           .interval_ms = 10};
    pmon_feed_add_sink(feed, pmon_dataset_sink(dataset));
    if (!pmon_feed_start(feed, &request, NULL))
        return;
    pmon_feed_sample(feed, &(PmonSampleRequest){.is_on = TRUE, .target = target});
    g_usleep(is_recording ? ROWS_US : 0);
    pmon_feed_catch_up(feed);
    pmon_feed_stop(feed);
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    g_assert_true(!is_recording || !pmon_history_is_empty(pmon_dataset_history(dataset)));
    for (guint i = 0; schema && i < schema->n_columns; i++) {
        check_text(schema->columns[i].title);
        check_text(schema->columns[i].unit);
        check_text(schema->entities[0].name);
        PmonCell cell = pmon_dataset_latest(dataset, 0, i);
        g_assert_true(isfinite(cell.value) || cell.verdict.reason);
    }
}

static void browse(PmonComputer *computer, const PmonTarget *target)
{
    g_autoptr(PmonOffer) offer = pmon_computer_new_offer(computer, target);
    g_autoptr(GPtrArray) entries = pmon_offer_list(offer, TRUE),
                         presets = pmon_offer_presets(offer);
    for (guint i = 0; i < entries->len; i++)
        check_text(((PmonEntry *)entries->pdata[i])->spec);
    g_auto(PmonColumn) column = {0};
    pmon_offer_describe(offer, "cs", &column);
    check_text(column.title);
    g_autoptr(PmonTree) tree = pmon_offer_tree(offer);
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        check_text(pmon_tree_node(tree, i)->label);
        g_assert_cmpint(pmon_tree_node(tree, i)->parent, <, i);
    }
    g_strfreev(pmon_offer_first_run(offer, &(PmonVerdict){0}));
}

static void ask_about(PmonComputer *computer)
{
    const PmonComputerOps *ops = computer->ops;
    g_free(ops->read_loads(computer));
    g_autoptr(GArray) processes = ops->list_processes(computer, NULL),
                      cgroups = ops->list_cgroups(computer, NULL);
    for (guint i = 0; processes && i < processes->len; i++)
        check_text(g_array_index(processes, PmonListedProcess, i).command);
    ops->find_cgroup(computer, "web", NULL);
    ops->check_task(computer, 1, TRUE, NULL);
    PmonQuote quote = {.path = "missing.c", .number = 1};
    g_free(ops->quote_source(computer, 0, &quote, 1));
    g_free(quote.text);
    ops->save_preset(computer, "mine", (const char *[]){"cs", "cs", "cs", "cs", NULL}, NULL);
    g_free(ops->take_problem(computer));
}

void fuzz_be_client(int input, int output)
{
    client_fds[0] = input;
    client_fds[1] = output;
    g_autoptr(PmonComputer) computer =
        pmon_remote_computer_new(&(PmonRemoteOptions){.host = "far"}, NULL);
    if (!computer)
        return;
    PmonTarget cpus = {.kind = PMON_TARGET_CPUS, .cpus = computer->online};
    count(computer, cpus, PMON_SPLIT_PER_CPU);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    PmonProgramChoice choice = {.ids = g_array_append_vals(ids, &(pid_t){1}, 1)};
    g_autoptr(PmonFollowed) followed = computer->ops->follow(computer, &choice, NULL);
    if (followed)
        count(computer, followed->target, PMON_SPLIT_PER_THREAD);
    browse(computer, &cpus);
    ask_about(computer);
}

static void record(void)
{
    int ends[2];
    g_setenv("XDG_CONFIG_HOME", fuzz_folder(), TRUE);
    g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    pid_t agent = fork();
    close(ends[agent ? 0 : 1]);
    if (!agent) {
        fuzz_be_agent(ends[0], dup(ends[0]));
        _exit(0);
    }
    said[FUZZ_OF_CLIENT] = g_ptr_array_new();
    said[FUZZ_OF_AGENT] = g_ptr_array_new();
    is_recording = TRUE;
    fuzz_be_client(ends[1], dup(ends[1]));
    is_recording = FALSE;
    g_assert_cmpint(waitpid(agent, NULL, 0), ==, agent);
}

/* An edit is the message's number, two bytes of offset, its kind, and a byte to put in. */
static void append_edited(GString *stream, guint number, const GString *original, guint n_messages,
                          const uint8_t *data, size_t size)
{
    g_autoptr(GString) message = g_string_new_len(original->str, (gssize)original->len);
    guint n_copies = 1;
    gboolean is_framed = TRUE;
    for (const uint8_t *edit = data; edit + EDIT_BYTES <= data + size; edit += EDIT_BYTES) {
        if (edit[0] % n_messages != number || !message->len)
            continue;
        gssize at = (gssize)((edit[1] | edit[2] << 8) % message->len);
        Edit kind = edit[3] % N_EDITS;
        if (kind == REPLACE || kind == REMOVE || kind == CUT)
            g_string_erase(message, at, kind == CUT ? -1 : 1);
        if (kind == REPLACE || kind == INSERT)
            g_string_insert_c(message, at, (char)edit[4]);
        n_copies = kind == REPEAT ? edit[4] % 3 : n_copies;
        is_framed &= kind != UNFRAME;
    }
    while (n_copies--) {
        if (is_framed)
            pmon_wire_put(stream, message->len);
        g_string_append_len(stream, message->str, (gssize)message->len);
    }
}

int fuzz_edited(FuzzSide side, const uint8_t *data, size_t size)
{
    if (!said[side])
        record();
    g_autoptr(GString) stream = g_string_new(NULL);
    for (guint i = 0; i < said[side]->len; i++)
        append_edited(stream, i, said[side]->pdata[i], said[side]->len, data, size);
    int fd = memfd_create("conversation", MFD_CLOEXEC);
    g_assert_cmpint(pwrite(fd, stream->str, stream->len, 0), ==, stream->len);
    return fd;
}
