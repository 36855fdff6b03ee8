#include "profile/loader.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "host/own_threads.h"
#include "host/placement.h"
#include "host/resources.h"
#include "profile/elf_symbols.h"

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

static void loaded_clear(PmonLoaded *loaded)
{
    g_clear_pointer(&loaded->symbols, pmon_symbols_free);
    g_clear_pointer(&loaded->debug_file, pmon_debug_file_unref);
}

static void result_free(gpointer loaded)
{
    loaded_clear(loaded);
    g_free(loaded);
}

static PmonLoaded *load(const PmonSymbolSource *source)
{
    PmonLoaded *loaded = g_new0(PmonLoaded, 1);
    if (source->kind == PMON_CODE_VDSO) {
        loaded->symbols = pmon_symbols_read_vdso();
    } else if (source->kind == PMON_CODE_KERNEL) {
        loaded->symbols = pmon_symbols_read_kallsyms(source->fd);
    } else {
        PmonFileOrigin origin = {source->fd, source->path, source->root};
        loaded->symbols = pmon_symbols_read_elf(&origin, &loaded->debug_file);
        if (pmon_file_has_changed(source->fd, &source->status))
            loaded_clear(loaded);
    }
    return loaded;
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
        PmonLoaded *loaded = load(source);
        source_free(source);
        pthread_mutex_lock(&loader->lock);
        g_queue_push_tail(&loader->results, loaded);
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

PmonNamer *pmon_loader_new_namer(const PmonLoader *loader)
{
    return pmon_namer_new(loader->machine, loader->watched, loader->wake);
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

gboolean pmon_loader_collect(PmonLoader *loader, PmonLoaded *loaded)
{
    pthread_mutex_lock(&loader->lock);
    g_autofree PmonLoaded *oldest = g_queue_pop_head(&loader->results);
    pthread_mutex_unlock(&loader->lock);
    if (oldest)
        *loaded = *oldest;
    return oldest != NULL;
}
