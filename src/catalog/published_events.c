/* Specs for what applications publish: "app.PROGRAM.COUNTER", or for root, with "@USER". */
#include "catalog/published_events.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <pwd.h>

#include "catalog/kinds.h"
#include "host/process.h"
#include "host/segment.h"
#include "model/printable.h"
#include "model/text.h"

#define PREFIX "app."

static char *description_of(const PmonSegmentDeclaration *declaration)
{
    return g_strstrip(
        pmon_printable_field(declaration->description, sizeof declaration->description));
}

void pmon_published_describe(PmonColumn *column, const PmonSegmentDeclaration *declaration)
{
    g_autofree char *unit =
        g_strstrip(pmon_printable_field(declaration->unit, sizeof declaration->unit));
    g_free(column->unit);
    g_free(column->explanation);
    column->is_count = declaration->kind == PMON_SEGMENT_COUNTER;
    column->unit = column->is_count ? g_strconcat(*unit ? unit : "1", "/s", NULL) : g_strdup(unit);
    column->explanation = description_of(declaration);
}

static gboolean parse_user_id(const char *text, uid_t *user)
{
    guint64 number = 0;
    gboolean is_number = g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, &number, NULL);
    *user = number;
    return is_number;
}

static gboolean find_user(const char *text, uid_t *user)
{
    if (parse_user_id(text, user))
        return TRUE;
    g_autofree struct passwd *entry = g_unix_get_passwd_entry(text, NULL);
    if (entry)
        *user = entry->pw_uid;
    return entry != NULL;
}

static gboolean may_read(uid_t user)
{
    return geteuid() == user || geteuid() == 0;
}

static void describe(const PmonHost *host, const PmonEvent *event, PmonMeasure *measure)
{
    g_autofree char *title = g_strdup_printf("%s: %s", event->program, event->instance);
    /* Until the program runs, nobody knows whether this is a rate or a level. */
    pmon_measure_describe(measure, title, "", _("Published by an application."));
    measure->column.is_count = FALSE;
    if (!may_read(event->user)) {
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_OTHER_USERS_COUNTERS));
        return;
    }
    g_autoptr(PmonSegmentFile) file = pmon_segment_file_new(host, event->user, event->program);
    if (file->state != PMON_SEGMENT_READ)
        return;
    PmonSegmentSum sum = pmon_segment_sum(&file->copy, event->instance);
    if (sum.is_running)
        pmon_published_describe(&measure->column, sum.declaration);
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (!pmon_text_starts(spec, PREFIX))
        return FALSE;
    const char *start = spec + strlen(PREFIX), *dot = start + strcspn(start, ".@");
    const char *at = strchrnul(dot, '@');
    g_autofree char *program = g_strndup(start, dot - start);
    if (!pmon_segment_is_name(program, FALSE))
        return pmon_resolver_blame(resolver, measure, spec, start,
                                   _("a program's name has 1 to 63 letters, digits, - and _."));
    if (*dot != '.')
        return pmon_resolver_blame(resolver, measure, spec, dot,
                                   _("the counter's name is missing, as in app.PROGRAM.COUNTER."));
    g_autofree char *name = g_strndup(dot + 1, at - dot - 1);
    if (!pmon_segment_is_name(name, TRUE))
        return pmon_resolver_blame(
            resolver, measure, spec, dot + 1,
            _("a counter's name has 1 to 63 letters, digits, dots, - and _."));
    uid_t user = geteuid();
    if (*at && !find_user(at + 1, &user))
        return pmon_resolver_blame(resolver, measure, spec, at + 1, _("there is no such user."));

    PmonEvent *event = pmon_measure_add_event(measure, PMON_SOURCE_PUBLISHED);
    event->scope = PMON_SCOPE_SYSTEM;
    event->program = g_steal_pointer(&program);
    event->instance = g_steal_pointer(&name);
    event->user = user;
    describe(resolver->machine->host, event, measure);
    return TRUE;
}

/* Others' counters go by another spec, so that nobody can add to root's own. */
static char *user_suffix(uid_t user)
{
    if (user == geteuid())
        return g_strdup("");
    g_autofree char *name = pmon_user_name(user);
    return pmon_segment_is_name(name, TRUE) ? g_strconcat("@", name, NULL)
                                            : g_strdup_printf("@%u", user);
}

static void list_program(const PmonHost *host, uid_t user, const char *program, GPtrArray *entries)
{
    g_autoptr(PmonSegmentFile) file = pmon_segment_file_new(host, user, program);
    g_autofree char *suffix = user_suffix(user);
    for (guint i = 0; file->state == PMON_SEGMENT_READ && i < PMON_SEGMENT_COUNTERS; i++) {
        const char *name = pmon_segment_name(&file->copy, i);
        PmonSegmentSum sum = name ? pmon_segment_sum(&file->copy, name) : (PmonSegmentSum){0};
        if (!sum.is_running || sum.declaration != &file->copy.bytes->declarations[i])
            continue;
        g_autofree char *description = description_of(sum.declaration);
        PmonEntry *entry =
            pmon_entries_add(entries, g_strdup_printf(PREFIX "%s.%s%s", program, name, suffix),
                             _("Applications"), "app", description);
        entry->title = g_strdup_printf("%s%s: %s", program, suffix, name);
        entry->scope = PMON_SCOPE_SYSTEM;
        entry->is_featured = TRUE;
    }
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const PmonHost *host = resolver->machine->host;
    g_auto(GStrv) names = pmon_host_list(host, PMON_SEGMENT_FOLDER);
    for (char **name = names; *name; name++) {
        g_auto(GStrv) parts = g_strsplit(*name, ".", 3);
        uid_t user;
        /* A leading zero would be a second name for somebody's segment. */
        if (g_str_has_prefix(*name, PMON_SEGMENT_PREFIX) && g_strv_length(parts) == 3 &&
            parse_user_id(parts[1], &user) && (parts[1][0] != '0' || !parts[1][1]) &&
            may_read(user) && pmon_segment_is_name(parts[2], FALSE))
            list_program(host, user, parts[2], entries);
    }
}

const PmonSpecKind pmon_kind_published = {resolve, list, .has_featured = TRUE};
