/* Opens events on a program so that each of its threads has them once: its own, or inherited. */
#pragma once

#include "host/host.h"
#include "model/request.h"

/* Opens inherited events on @thread and appends their descriptors to @fds. 0 or -errno. */
typedef int (*PmonThreadOpenFunc)(pid_t thread, GArray *fds, gpointer data);

typedef struct {
    GArray *fds;       /* thread by thread; the caller closes them */
    GArray *denied;    /* of pid_t: children that this user may not open */
    gboolean is_exact; /* else threads started too fast, and some may lack the events */
} PmonAttachment;

/* Returns 0, or -errno with no descriptor. Fills in @attachment either way. */
int pmon_attachment_open(PmonAttachment *attachment, const PmonHost *host, const PmonTarget *target,
                         PmonThreadOpenFunc func, gpointer data);
void pmon_attachment_clear(PmonAttachment *attachment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonAttachment, pmon_attachment_clear)
