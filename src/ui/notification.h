/* Desktop notifications of catches. */
#pragma once

#include "ui/scene.h"

/* A click on it brings up @window, and selects the catch. Without a service, nothing happens. */
void pmon_notify_of_catch(GtkWindow *window, PmonScene *scene, const PmonNotice *notice);
