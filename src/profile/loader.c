#include "profile/loader.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "host/own_threads.h"
#include "host/placement.h"
#include "host/resources.h"

struct PmonLoader {
    const PmonMachine *machine;
    const PmonCpus *watched;
    int wake;
    GThread *thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue sources, results;
    guint n_unanswered;
    gboolean stopping;
};

static void source_free(gpointer data)
{
    PmonSymbolSource *source = data;
    if (source->fd >= 0)
        close(source->fd);
    if (source->root >= 0)
        close(source->root);
    g_free(source->path);
    g_free(source);
}

static void result_free(gpointer symbols)
{
    if (symbols)
        pmon_symbols_free(symbols);
}

static PmonSymbols *read_file(const PmonSymbolSource *source)
{
    g_autoptr(PmonSymbols) symbols = pmon_symbols_read_elf(source->fd, source->path, source->root);
    struct stat after;
    gboolean rewritten = fstat(source->fd, &after) || after.st_size != source->status.st_size ||
                         after.st_mtim.tv_sec != source->status.st_mtim.tv_sec ||
                         after.st_mtim.tv_nsec != source->status.st_mtim.tv_nsec;
    return rewritten ? NULL : g_steal_pointer(&symbols);
}

static PmonSymbols *read_symbols(const PmonSymbolSource *source)
{
    switch (source->kind) {
    case PMON_CODE_VDSO:
        return pmon_symbols_read_vdso();
    case PMON_CODE_KERNEL:
        return pmon_symbols_read_kallsyms(source->fd);
    case PMON_CODE_JIT:
        return pmon_symbols_read_jit(source->fd);
    default:
        return read_file(source);
    }
}

static gpointer run(gpointer data)
{
    PmonLoader *loader = data;
    pmon_placement_avoid(loader->machine, loader->watched);
    pthread_mutex_lock(&loader->lock);
    while (!loader->stopping) {
        PmonSymbolSource *source = g_queue_pop_head(&loader->sources);
        if (!source) {
            pthread_cond_wait(&loader->changed, &loader->lock);
            continue;
        }
        pthread_mutex_unlock(&loader->lock);
        PmonSymbols *symbols = read_symbols(source);
        source_free(source);
        pthread_mutex_lock(&loader->lock);
        g_queue_push_tail(&loader->results, symbols);
        loader->n_unanswered--;
        pthread_cond_signal(&loader->changed);
        eventfd_write(loader->wake, 1);
    }
    pthread_mutex_unlock(&loader->lock);
    return NULL;
}

PmonLoader *pmon_loader_new(const PmonMachine *machine, const PmonCpus *watched, int wake,
                            PmonVerdict *refusal)
{
    PmonLoader *loader = g_new(PmonLoader, 1);
    *loader = (PmonLoader){
        .machine = machine,
        .watched = watched,
        .wake = wake,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    loader->thread = pmon_thread_start("pmon-symbols", run, loader, refusal);
    if (!loader->thread)
        g_clear_pointer(&loader, g_free);
    return loader;
}

void pmon_loader_free(PmonLoader *loader)
{
    pthread_mutex_lock(&loader->lock);
    loader->stopping = TRUE;
    pthread_cond_signal(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
    g_thread_join(loader->thread);
    g_queue_clear_full(&loader->sources, source_free);
    g_queue_clear_full(&loader->results, result_free);
    g_free(loader);
}

void pmon_loader_request(PmonLoader *loader, PmonSymbolSource source)
{
    gboolean must_wait = pmon_descriptor_is_reserved(source.fd) && !pmon_raise_descriptor_limit();
    pthread_mutex_lock(&loader->lock);
    g_queue_push_tail(&loader->sources, g_memdup2(&source, sizeof source));
    loader->n_unanswered++;
    pthread_cond_signal(&loader->changed);
    while (must_wait && loader->n_unanswered)
        pthread_cond_wait(&loader->changed, &loader->lock);
    pthread_mutex_unlock(&loader->lock);
}

gboolean pmon_loader_collect(PmonLoader *loader, PmonSymbols **symbols)
{
    pthread_mutex_lock(&loader->lock);
    gboolean is_there = !g_queue_is_empty(&loader->results);
    *symbols = g_queue_pop_head(&loader->results);
    pthread_mutex_unlock(&loader->lock);
    return is_there;
}
