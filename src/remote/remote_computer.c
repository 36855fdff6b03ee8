#include "remote/remote_computer.h"

#include <glib/gi18n-lib.h>

#include "catalog/vendor_files.h"
#include "model/error.h"
#include "remote/remote_feed.h"
#include "remote/remote_program.h"
#include "remote/values.h"

#define MAX_PROBLEMS 100

typedef struct {
    PmonComputer computer;
    PmonLink *link;
    PmonHello hello;
    char *boot_id;
    PmonRemoteFeeds feeds;
    PmonRemoteProgram *program; /* the one that was chosen last, or NULL */
    GQueue problems;
    gboolean reads_loads;
} Remote;

static PmonLink *link_of(PmonComputer *computer)
{
    return ((Remote *)computer)->link;
}

static double *read_loads(PmonComputer *computer)
{
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_LOADS);
    ((Remote *)computer)->reads_loads = TRUE;
    pmon_question_ask(&call, NULL);
    guint count = pmon_code_count(&call.fields, 0, PMON_MAX_CPUS);
    double *loads = g_new(double, computer->cores->len);
    for (guint i = 0; i < computer->cores->len; i++) {
        double load = i < count ? pmon_code_double(&call.fields, 0) : NAN;
        loads[i] = pmon_coder_is_sound(&call.fields) && load >= 0 && load <= 100 ? load : NAN;
    }
    return loads;
}

static GArray *ask_for_list(PmonComputer *computer, PmonMessageKind kind, GArray *empty,
                            void (*code)(PmonCoder *, GArray *), GError **error)
{
    g_autoptr(GArray) list = empty;
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), kind);
    if (!pmon_question_ask(&call, error))
        return NULL;
    code(&call.fields, list);
    return pmon_question_end(&call, error) ? g_steal_pointer(&list) : NULL;
}

static GArray *list_processes(PmonComputer *computer, GError **error)
{
    return ask_for_list(computer, PMON_ASK_PROCESSES, pmon_listed_processes_new(),
                        pmon_code_processes, error);
}

static GArray *list_cgroups(PmonComputer *computer, GError **error)
{
    return ask_for_list(computer, PMON_ASK_CGROUPS, pmon_listed_cgroups_new(), pmon_code_cgroups,
                        error);
}

static const char *find_cgroup(PmonComputer *computer, const char *name, GError **error)
{
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_CGROUP);
    const char *cgroup = NULL;
    pmon_put_text(&call.fields, name, PMON_TEXT_RAW | PMON_TEXT_LONG);
    if (!pmon_question_ask(&call, error))
        return NULL;
    pmon_code_interned(&call.fields, &cgroup, PMON_TEXT_RAW);
    pmon_coder_require(&call.fields, *cgroup == '/');
    return pmon_question_end(&call, error) ? cgroup : NULL;
}

static PmonFollowed *follow(PmonComputer *computer, const PmonProgramChoice *choice, GError **error)
{
    return pmon_remote_program_new(link_of(computer), choice, NULL, &((Remote *)computer)->program,
                                   error);
}

PmonFollowed *pmon_remote_computer_run(PmonComputer *computer, char *const *words, GString *result,
                                       GError **error)
{
    return pmon_remote_program_new(link_of(computer), &(PmonProgramChoice){.command = words},
                                   result, &((Remote *)computer)->program, error);
}

static gboolean check_task(PmonComputer *computer, pid_t id, gboolean is_thread, GError **error)
{
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_TASK);
    pmon_code_number(&call.fields, id, G_MAXINT);
    pmon_code_number(&call.fields, is_thread, 1);
    return pmon_question_ask(&call, error);
}

static char *quote_source(PmonComputer *computer, gint64 sampled_us, PmonQuote *quotes, guint count)
{
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_SOURCE);
    pmon_code_number(&call.fields, MAX(sampled_us, 0), G_MAXINT64);
    count = pmon_code_count(&call.fields, count, PMON_MAX_QUOTES);
    for (guint i = 0; i < count; i++) {
        pmon_put_text(&call.fields, quotes[i].path, PMON_TEXT_NAME);
        pmon_code_number(&call.fields, quotes[i].number, G_MAXUINT);
    }
    g_autoptr(GError) error = NULL;
    if (!pmon_question_ask(&call, &error))
        return g_strdup(error->message);
    for (guint i = 0; i < count; i++)
        quotes[i].text = pmon_get_text(&call.fields, PMON_TEXT_OPTIONAL);
    return pmon_get_text(&call.fields, PMON_TEXT_OPTIONAL);
}

static gboolean save_preset(PmonComputer *computer, const char *name, const char *const *specs,
                            GError **error)
{
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_SAVE_PRESET);
    pmon_put_text(&call.fields, name, PMON_TEXT_NAME);
    pmon_code_words(&call.fields, (GStrv *)&specs, PMON_GRAPHS, PMON_TEXT_NAME);
    return pmon_question_ask(&call, error);
}

static char *send_list(PmonComputer *computer, const PmonVendorFile *file, GError **error)
{
    gsize size = strlen(file->text);
    if (size > PMON_MAX_MESSAGE_BYTES) {
        pmon_fail(error, _("%s is too large to be sent. Copy it to %s."), file->path,
                  computer->host);
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(file->path);
    g_auto(PmonQuestion) call = pmon_question_begin(link_of(computer), PMON_ASK_IMPORT_LIST);
    pmon_put_text(&call.fields, name, PMON_TEXT_NAME);
    pmon_code_bytes(&call.fields, file->text, size);
    call.is_patient = TRUE;
    return pmon_question_ask(&call, error) ? pmon_get_text(&call.fields, PMON_TEXT_NAME) : NULL;
}

static char *import_list(PmonComputer *computer, const char *path, GError **error)
{
    g_autoptr(GPtrArray) files = pmon_vendor_files_read(path, NULL, error);
    g_autofree char *folder = NULL;
    for (guint i = 0; files && i < files->len && (!i || folder); i++) {
        g_free(folder);
        folder = send_list(computer, files->pdata[i], error);
    }
    return folder ? g_strconcat(computer->host, ":", folder, NULL) : NULL;
}

static char *take_problem(PmonComputer *computer)
{
    pmon_link_deliver(link_of(computer), PMON_SAY_PROBLEM, PMON_SAY_PROBLEM, 0);
    return g_queue_pop_head(&((Remote *)computer)->problems);
}

static PmonFeed *new_feed(PmonComputer *computer)
{
    return pmon_remote_feed_new(&((Remote *)computer)->feeds);
}

static void computer_free(PmonComputer *computer)
{
    Remote *remote = (Remote *)computer;
    pmon_link_free(remote->link);
    g_ptr_array_unref(remote->feeds.all);
    g_queue_clear_full(&remote->problems, g_free);
    g_clear_pointer(&computer->cores, g_ptr_array_unref);
    g_clear_pointer(&computer->online, g_array_unref);
    pmon_hello_clear(&remote->hello);
    g_free(remote->boot_id);
    g_free(remote);
}

static void take_cores(PmonComputer *computer, GPtrArray *cores)
{
    computer->cores = g_ptr_array_ref(cores);
    computer->online = pmon_cpus_new();
    for (guint i = 0; i < cores->len; i++) {
        const PmonCpus *cpus = ((PmonCore *)cores->pdata[i])->cpus;
        for (guint sibling = 0; sibling < cpus->len; sibling++)
            pmon_cpus_add(computer->online, pmon_cpus_at(cpus, sibling));
    }
}

static gboolean on_connected(gpointer data, GError **error)
{
    Remote *remote = data;
    g_auto(PmonQuestion) call = pmon_question_begin(remote->link, PMON_ASK_HELLO);
    g_auto(PmonWelcome) welcome = {0};
    pmon_code_hello(&call.fields, &remote->hello);
    if (!pmon_question_ask(&call, error))
        return FALSE;
    pmon_code_welcome(&call.fields, &welcome);
    if (!pmon_question_end(&call, error))
        return FALSE;
    pmon_link_set_clock(remote->link, welcome.now_ns);
    if (!remote->computer.cores)
        take_cores(&remote->computer, welcome.cores);
    if (remote->program)
        pmon_remote_program_resume(remote->program, !g_str_equal(remote->boot_id, welcome.boot_id));
    g_free(remote->boot_id);
    remote->boot_id = g_steal_pointer(&welcome.boot_id);
    pmon_remote_feeds_resume(&remote->feeds);
    if (remote->reads_loads)
        g_free(read_loads(&remote->computer));
    return TRUE;
}

static void on_lost(gpointer data)
{
    Remote *remote = data;
    pmon_remote_feeds_lose(&remote->feeds);
    if (remote->program)
        pmon_remote_program_lose(remote->program);
}

static void on_received(guint kind, guint subject, PmonCoder *fields, gpointer data)
{
    Remote *remote = data;
    if (kind >= PMON_SAY_SCHEMA && kind <= PMON_SAY_NEWS)
        pmon_remote_feeds_receive(&remote->feeds, kind, subject, fields);
    else if ((kind == PMON_SAY_OUTPUT || kind == PMON_SAY_END) && remote->program)
        pmon_remote_program_receive(remote->program, kind, subject, fields);
    if (kind != PMON_SAY_PROBLEM || remote->problems.length == MAX_PROBLEMS)
        return;
    g_autofree char *problem = pmon_get_text(fields, PMON_TEXT_NAME);
    g_queue_push_tail(&remote->problems, g_strconcat(remote->computer.host, ": ", problem, NULL));
}

static void on_delivered(gpointer data)
{
    Remote *remote = data;
    pmon_remote_feeds_end_delivery(&remote->feeds);
    if (remote->program)
        pmon_remote_program_end_delivery(remote->program);
}

static void on_told(const char *text, gboolean is_error, gpointer data)
{
    PmonComputer *computer = data;
    if (computer->told)
        computer->told(text, is_error, computer->data);
}

PmonComputer *pmon_remote_computer_new(const PmonRemoteOptions *options, GError **error)
{
    static const PmonComputerOps ops = {
        .free = computer_free,
        .new_feed = new_feed,
        .read_loads = read_loads,
        .list_processes = list_processes,
        .list_cgroups = list_cgroups,
        .find_cgroup = find_cgroup,
        .follow = follow,
        .check_task = check_task,
        .quote_source = quote_source,
        .save_preset = save_preset,
        .import_list = import_list,
        .take_problem = take_problem,
    };
    if (options->event_lists &&
        g_strv_length((char **)options->event_lists) > PMON_MAX_EVENT_LISTS) {
        pmon_fail_usage(error, _("With --host, give at most %d event lists."),
                        PMON_MAX_EVENT_LISTS);
        return NULL;
    }
    Remote *remote = g_new(Remote, 1);
    PmonLinkListener listener = {.connected = on_connected,
                                 .lost = on_lost,
                                 .received = on_received,
                                 .delivered = on_delivered,
                                 .told = on_told,
                                 .data = remote};
    char *host = g_strdup(options->host);
    PmonLink *link = pmon_link_new(host, options->prompting, &listener);
    *remote = (Remote){
        .computer = {.ops = &ops, .host = host},
        .link = link,
        .hello = {.host = host,
                  .sysroot = g_strdup(options->sysroot),
                  .event_lists = g_strdupv((char **)options->event_lists),
                  .may_unlock = options->may_unlock,
                  .most = options->most},
        .feeds = {.link = link, .host = host, .all = g_ptr_array_new()},
    };
    g_autoptr(PmonComputer) computer = &remote->computer;
    return pmon_link_open(link, error) ? g_steal_pointer(&computer) : NULL;
}

gboolean pmon_remote_computer_try_again(PmonComputer *computer)
{
    pmon_link_try_again(link_of(computer));
    return !pmon_link_is_up(link_of(computer));
}
