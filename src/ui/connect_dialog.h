/* Reaching another machine: "Connect…", and the wait for it. */
#pragma once

#include "remote/remote_computer.h"
#include "ui/scene.h"

/* The machine gets a new window. */
void pmon_connect_dialog_show(GtkWindow *parent, PmonScene *scene);
/* As pmon_remote_computer_new(), with a small window meanwhile. Closing that ends the program. */
PmonComputer *pmon_connect_visibly(const PmonRemoteOptions *options, GError **error);
