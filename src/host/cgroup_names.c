#include "host/cgroup_names.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "host/cgroup.h"
#include "host/process.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/request.h"
#include "model/text.h"

#define ID_DIGITS 64
#define SHORT_ID_DIGITS 12
#define CHOICES_NAMED 3
/* An older reading says little of the present. */
#define STALE_NS (10 * PMON_NS_PER_S)

static const char *last_part(const char *cgroup)
{
    return strrchr(cgroup, '/') + 1;
}

/* Where a container's ID stands in the last part of @cgroup, or NULL. */
static const char *container_id(const char *cgroup)
{
    const char *name = last_part(cgroup), *dash = strrchr(name, '-'), *id = dash ? dash + 1 : name;
    /* Podman and CRI-O give a container's monitor a cgroup with the same ID. */
    if (strstr(name, "-conmon-") || strspn(id, "0123456789abcdef") != ID_DIGITS)
        return NULL;
    return !id[ID_DIGITS] || g_str_equal(id + ID_DIGITS, ".scope") ? id : NULL;
}

/* systemd writes a dash within a part of a name as \x2d. */
static char *unescape_unit(const char *name)
{
    GString *plain = g_string_new(NULL);
    for (; *name; name++) {
        gboolean is_escape = g_str_has_prefix(name, "\\x") && g_ascii_isxdigit(name[2]) &&
                             g_ascii_isxdigit(name[3]) && !g_str_has_prefix(name, "\\x00");
        g_string_append_c(plain, is_escape ? (char)(g_ascii_xdigit_value(name[2]) << 4 |
                                                    g_ascii_xdigit_value(name[3]))
                                           : *name);
        name += is_escape ? 3 : 0;
    }
    return g_string_free(plain, FALSE);
}

char *pmon_cgroup_title(const char *cgroup)
{
    const char *name = last_part(cgroup), *id = container_id(cgroup);
    char *title = !*name       ? g_strdup("/")
                  : !id        ? unescape_unit(name)
                  : id == name ? g_strdup_printf(_("container %.*s"), SHORT_ID_DIGITS, id)
                               : g_strdup_printf("%.*s %.*s", (int)(id - name - 1), name,
                                                 SHORT_ID_DIGITS, id);
    pmon_make_printable(&title);
    return title;
}

static gboolean is_unit(const char *cgroup, const char *name)
{
    g_autofree char *plain = unescape_unit(last_part(cgroup));
    return g_str_equal(last_part(cgroup), name) || g_str_equal(plain, name);
}

static gboolean is_service(const char *cgroup, const char *name)
{
    g_autofree char *unit = g_strconcat(name, ".service", NULL);
    return is_unit(cgroup, unit);
}

static gboolean is_container(const char *cgroup, const char *name)
{
    return container_id(cgroup) && pmon_text_starts(container_id(cgroup), name);
}

/* As with systemctl, a name is first that of the system's own unit, and not of a user's or of one
 * within a container. */
static gboolean is_systems_own(const char *cgroup)
{
    return g_str_has_prefix(cgroup, "/system.slice/") && !strstr(cgroup, ".service/") &&
           !strstr(cgroup, ".scope/");
}

static const char *choose(GPtrArray *found, const char *name, GError **error)
{
    guint n_own = 0, own = 0;
    for (guint i = 0; i < found->len; i++) {
        if (is_systems_own(found->pdata[i]) && !container_id(found->pdata[i])) {
            n_own++;
            own = i;
        }
    }
    if (found->len == 1 || n_own == 1)
        return g_intern_string(found->pdata[own]);
    guint count = found->len;
    g_ptr_array_set_size(found, MIN(count, CHOICES_NAMED));
    g_ptr_array_add(found, NULL);
    g_autofree char *choices = g_strjoinv(", ", (char **)found->pdata);
    pmon_fail_usage(error, _("“%s” fits %u cgroups. Give more of the ID, or the path: %s%s"), name,
                    count, choices, count > CHOICES_NAMED ? " …" : "");
    return NULL;
}

static const char *find_path(const PmonHost *host, const char *mount, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, "/");
    const char *whole = g_str_has_prefix(path, "//") ? path + 1 : path;
    gboolean has_mount = g_str_has_prefix(whole, mount) && strchr("/", whole[strlen(mount)]);
    const char *cgroup = !has_mount ? whole : whole[strlen(mount)] ? whole + strlen(mount) : "/";
    g_autofree char *folder = pmon_host_path(host, "%s%s", mount, cgroup);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_intern_string(cgroup) : NULL;
}

const char *pmon_cgroup_find(const PmonHost *host, const char *name, GError **error)
{
    static gboolean (*const tests[])(const char *, const char *) = {is_unit, is_service,
                                                                    is_container};
    const char *mount = pmon_cgroup_events_mount(host);
    if (!mount) {
        pmon_fail(error, _("No cgroup hierarchy that can be counted is mounted."));
        return NULL;
    }
    const char *cgroup = *name ? find_path(host, mount, name) : NULL;
    if (cgroup)
        return cgroup;
    g_autoptr(GPtrArray) all = *name ? pmon_cgroup_family(host, mount, "/") : NULL;
    for (guint test = 0; all && test < G_N_ELEMENTS(tests); test++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++) {
            if (tests[test](all->pdata[i], name))
                g_ptr_array_add(found, all->pdata[i]);
        }
        if (found->len)
            return choose(found, name, error);
    }
    pmon_fail_usage(error,
                    _("There is no cgroup “%s”. Give a path under %s, a systemd unit that is "
                      "running, or the start of a container's ID (not its name)."),
                    name, mount);
    return NULL;
}

struct PmonCgroupLoads {
    GHashTable *used_us; /* by path */
    gint64 time_ns;
};

static GHashTable *new_times(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

PmonCgroupLoads *pmon_cgroup_loads_new(void)
{
    return g_memdup2(&(PmonCgroupLoads){.used_us = new_times()}, sizeof(PmonCgroupLoads));
}

void pmon_cgroup_loads_free(PmonCgroupLoads *loads)
{
    g_hash_table_unref(loads->used_us);
    g_free(loads);
}

static void listed_clear(gpointer data)
{
    PmonListedCgroup *listed = data;
    g_free(listed->cgroup);
    g_free(listed->program);
}

GArray *pmon_listed_cgroups_new(void)
{
    GArray *list = g_array_new(FALSE, TRUE, sizeof(PmonListedCgroup));
    g_array_set_clear_func(list, listed_clear);
    return list;
}

/* The number after @key in one of the unified hierarchy's files; -1 without it. */
static gint64 read_key(const PmonHost *host, const char *unified, const char *cgroup,
                       const char *file, const char *key)
{
    g_autofree char *text = unified ? pmon_host_read(host, "%s%s/%s", unified, cgroup, file) : NULL;
    const char *found = text ? strstr(text, key) : NULL;
    return found ? g_ascii_strtoll(found + strlen(key), NULL, 10) : -1;
}

static char *first_program(const PmonHost *host, const char *cgroup)
{
    g_autoptr(GArray) processes = pmon_cgroup_processes(host, cgroup);
    PmonProcessFacts facts;
    return processes->len && pmon_process_facts(g_array_index(processes, pid_t, 0), &facts)
               ? pmon_printable(facts.name)
               : NULL;
}

GArray *pmon_list_cgroups(const PmonHost *host, PmonCgroupLoads *loads)
{
    GArray *list = pmon_listed_cgroups_new();
    const char *mount = pmon_cgroup_events_mount(host), *unified = pmon_cgroup_unified_mount(host);
    g_autoptr(GPtrArray) all = mount ? pmon_cgroup_family(host, mount, "/") : NULL;
    g_autoptr(GHashTable) earlier = loads->used_us;
    gint64 length_ns = pmon_host_now(host) - loads->time_ns;
    *loads = (PmonCgroupLoads){.used_us = new_times(), .time_ns = loads->time_ns + length_ns};
    for (guint i = 1; all && i < all->len; i++) {
        const char *cgroup = all->pdata[i];
        if (read_key(host, unified, cgroup, "cgroup.events", "populated ") == 0)
            continue;
        gint64 used_us = read_key(host, unified, cgroup, "cpu.stat", "usage_usec ");
        const gint64 *before_us = g_hash_table_lookup(earlier, cgroup);
        gboolean is_known = before_us && *before_us <= used_us && length_ns < STALE_NS;
        PmonListedCgroup listed = {
            .cgroup = g_strdup(cgroup),
            .program = container_id(cgroup) ? first_program(host, cgroup) : NULL,
            .load = is_known ? 1e5 * (used_us - *before_us) / length_ns : NAN,
        };
        g_array_append_val(list, listed);
        if (used_us >= 0)
            g_hash_table_insert(loads->used_us, g_strdup(cgroup),
                                g_memdup2(&used_us, sizeof used_us));
    }
    return list;
}
