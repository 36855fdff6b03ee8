#include "feed/questions.h"

#include <glib/gi18n-lib.h>

#include "host/placement.h"
#include "host/spec_lists.h"
#include "model/printable.h"

PmonSchema *pmon_computer_preview(PmonComputer *computer, const PmonRequest *request)
{
    g_autoptr(PmonFeed) feed = pmon_computer_new_feed(computer);
    PmonRequest paused = *request;
    paused.is_paused = TRUE;
    pmon_feed_start(feed, &paused, NULL);
    return pmon_schema_ref(pmon_feed_schema(feed));
}

PmonOffer *pmon_computer_new_offer(PmonComputer *computer, const PmonTarget *target)
{
    g_autoptr(PmonFeed) feed = pmon_computer_new_feed(computer);
    return pmon_feed_new_offer(feed, target);
}

void pmon_computer_avoid(const PmonComputer *computer, const PmonCpus *watched)
{
    if (computer->context)
        pmon_placement_avoid(computer->context->machine, watched);
}

char *pmon_advise_on_permission(const char *host)
{
    const char *at = strrchr(host, '@');
    return g_strdup_printf(
        _("Over ssh, polkit cannot ask for a password. Connect as root@%s, or add a polkit rule "
          "there that needs none: see “Without a password” in permissions.md."),
        at ? at + 1 : host);
}

static gboolean is_one_label(PmonComputer *computer, const char *list, char **items)
{
    const char *equals = strchr(list, '='), *brace = strchr(list, '{');
    if (!equals || !brace || brace < equals || strlen(items[0]) >= (gsize)(equals - list))
        return FALSE;
    PmonRequest request = {.specs = (const char *[]){items[0], NULL},
                           .target = {.kind = PMON_TARGET_CPUS, .cpus = computer->online}};
    g_autoptr(PmonSchema) schema = pmon_computer_preview(computer, &request);
    if (schema->columns[0].verdict.status != PMON_STATUS_INVALID)
        return FALSE;
    pmon_say(_("“%.80s” is no event, so its comma is taken as a part of a formula's label."),
             items[0]);
    return TRUE;
}

GStrv pmon_computer_split_specs(PmonComputer *computer, const PmonHost *host, char *const *lists,
                                gboolean *has_group)
{
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    for (; *lists; lists++) {
        g_auto(GStrv) items = pmon_split_spec_list(host, *lists, has_group);
        if (is_one_label(computer, *lists, items))
            g_strv_builder_add(specs, *lists);
        else
            g_strv_builder_addv(specs, (const char **)items);
    }
    return g_strv_builder_end(specs);
}
