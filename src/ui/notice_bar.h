/* The session's notices. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_NOTICE_BAR (pmon_notice_bar_get_type())
G_DECLARE_FINAL_TYPE(PmonNoticeBar, pmon_notice_bar, PMON, NOTICE_BAR, GtkGrid)

GtkWidget *pmon_notice_bar_new(PmonScene *scene);
