/* Where feeds count: this computer, or another. It has what a user chooses among. */
#pragma once

#include "feed/context.h"
#include "feed/feed.h"
#include "feed/followed.h"
#include "feed/source_files.h"
#include "host/cgroup_names.h"
#include "host/process.h"

typedef struct PmonComputer PmonComputer;

typedef struct {
    /* After its feeds, offers and programs. */
    void (*free)(PmonComputer *computer);
    PmonFeed *(*new_feed)(PmonComputer *computer);
    /* A percentage for each core, over the last few seconds; NAN where it is not known. The first
     * call starts the measuring. */
    double *(*read_loads)(PmonComputer *computer);
    /* As pmon_list_processes(), pmon_list_cgroups() and pmon_cgroup_find(); NULL for a failure. */
    GArray *(*list_processes)(PmonComputer *computer, GError **error);
    GArray *(*list_cgroups)(PmonComputer *computer, GError **error);
    const char *(*find_cgroup)(PmonComputer *computer, const char *name, GError **error);
    /* Its feeds count on the one that was chosen last. */
    PmonFollowed *(*follow)(PmonComputer *computer, const PmonProgramChoice *choice,
                            GError **error);
    /* Fails unless there is such a process, or thread. */
    gboolean (*check_task)(PmonComputer *computer, pid_t id, gboolean is_thread, GError **error);
    /* As pmon_source_files_quote(). */
    char *(*quote_source)(PmonComputer *computer, gint64 sampled_us, PmonQuote *quotes,
                          guint count);

    /* The user's files there. As pmon_presets_save(). */
    gboolean (*save_preset)(PmonComputer *computer, const char *name, const char *const *specs,
                            GError **error);
    /* @path is on this computer. Returns where the copy is kept. */
    char *(*import_list)(PmonComputer *computer, const char *path, GError **error);
    /* As pmon_catalog_take_problem(). */
    char *(*take_problem)(PmonComputer *computer);
} PmonComputerOps;

/* A kind's own struct begins with this. */
struct PmonComputer {
    const PmonComputerOps *ops;
    char *host;           /* as the user named it; NULL for this one */
    PmonContext *context; /* NULL for another */
    GPtrArray *cores;     /* of PmonCore; only this one's have a type */
    PmonCpus *online;
    /* For its user to set, or NULL: news of the computer itself, as a sentence. */
    void (*told)(const char *text, gboolean is_error, gpointer data);
    gpointer data;
};

static inline void pmon_computer_free(PmonComputer *computer)
{
    computer->ops->free(computer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonComputer, pmon_computer_free)

static inline PmonFeed *pmon_computer_new_feed(PmonComputer *computer)
{
    return computer->ops->new_feed(computer);
}
