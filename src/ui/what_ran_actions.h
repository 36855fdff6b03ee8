/* The What Ran panel's actions, "ran.*", with their keys and their menu. */
#pragma once

#include "ui/what_ran_private.h"

void pmon_what_ran_actions_install(GtkWidgetClass *widget_class);
void pmon_what_ran_actions_add_context_menu(PmonWhatRan *self);
/* For the window, and ahead of its own. They apply while the focus is in the panel. */
GtkEventController *pmon_what_ran_actions_new_shortcuts(PmonWhatRan *self);
/* Enables those that apply to the page on show. */
void pmon_what_ran_actions_refresh(PmonWhatRan *self);
