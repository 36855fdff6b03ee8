#include "settings/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "model/error.h"
#include "model/text.h"

struct PmonClaims {
    int fd;
    int held; /* -1 for none */
};

static char *lock_path(const char *host)
{
    g_autofree char *where = pmon_text_for_file_name(host ? host : "");
    g_autofree char *name = g_strconcat("cores", host ? "@" : "", where, ".lock", NULL);
    return g_build_filename(g_get_user_runtime_dir(), "perfmonitor", name, NULL);
}

gboolean pmon_claims_exist(const char *host)
{
    g_autofree char *path = lock_path(host);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

PmonClaims *pmon_claims_open(const char *host, GError **error)
{
    g_autofree char *path = lock_path(host);
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = g_mkdir_with_parents(folder, 0700)
                 ? -1
                 : open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0) {
        pmon_fail(error, _("Cannot create %s: %s."), path, g_strerror(errno));
        return NULL;
    }
    return g_memdup2(&(PmonClaims){fd, -1}, sizeof(PmonClaims));
}

void pmon_claims_free(PmonClaims *claims)
{
    close(claims->fd);
    g_free(claims);
}

static struct flock byte_of(guint core, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = core, .l_len = 1};
}

gboolean pmon_claims_take(PmonClaims *claims, guint core)
{
    struct flock lock = byte_of(core, F_WRLCK);
    if (fcntl(claims->fd, F_SETLK, &lock))
        return FALSE;
    if (claims->held != (int)core)
        pmon_claims_release(claims);
    claims->held = core;
    return TRUE;
}

void pmon_claims_release(PmonClaims *claims)
{
    struct flock lock = byte_of(claims->held, F_UNLCK);
    if (claims->held >= 0)
        fcntl(claims->fd, F_SETLK, &lock);
    claims->held = -1;
}

gboolean pmon_claims_is_taken(const PmonClaims *claims, guint core, pid_t *pid)
{
    struct flock lock = byte_of(core, F_WRLCK);
    gboolean is_taken = fcntl(claims->fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (pid)
        *pid = is_taken ? MAX(lock.l_pid, 0) : 0;
    return is_taken;
}
