#include "feed/questions.h"

#include <glib/gi18n-lib.h>

#include "host/placement.h"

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
