/* A program that is watched, on this computer or another. */
#pragma once

#include "host/program.h"

typedef struct PmonFollowed PmonFollowed;

typedef struct {
    /* As pmon_program_release(), pmon_program_signal() and pmon_program_wait(). */
    gboolean (*release)(PmonFollowed *followed, GError **error);
    void (*signal)(PmonFollowed *followed, int number);
    int (*wait)(PmonFollowed *followed);
    gboolean (*has_ended)(PmonFollowed *followed);
    void (*clear)(PmonFollowed *followed);
} PmonFollowedOps;

/* A kind's own struct begins with this. */
struct PmonFollowed {
    const PmonFollowedOps *ops;
    PmonTarget target; /* as it is by now */
    char *name;
    char *left_out; /* as pmon_program_describe_left_out() */
    guint64 chosen_at;
    gboolean is_command;
    /* For its user to set. The default main loop calls it once. */
    GSourceOnceFunc on_end;
    gpointer data;
};

static inline void pmon_followed_free(PmonFollowed *followed)
{
    followed->ops->clear(followed);
    pmon_target_clear(&followed->target);
    g_free(followed->name);
    g_free(followed->left_out);
    g_free(followed);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonFollowed, pmon_followed_free)

static inline gboolean pmon_followed_release(PmonFollowed *followed, GError **error)
{
    gboolean runs = followed->ops->release(followed, error);
    /* What is opened from now on must not wait for an exec. */
    followed->target.kind = PMON_TARGET_PROCESS;
    return runs;
}

static inline void pmon_followed_signal(PmonFollowed *followed, int number)
{
    followed->ops->signal(followed, number);
}

static inline int pmon_followed_wait(PmonFollowed *followed)
{
    return followed->ops->wait(followed);
}

static inline gboolean pmon_followed_has_ended(PmonFollowed *followed)
{
    return followed->ops->has_ended(followed);
}
