/* The lower half of the event browser: unit masks, modes and modifiers, and the spec that they
 * make, with its encoding or its error. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_SPEC_EDITOR (pmon_spec_editor_get_type())
G_DECLARE_FINAL_TYPE(PmonSpecEditor, pmon_spec_editor, PMON, SPEC_EDITOR, GtkBox)

/* Signals: "accepted" and "import-wanted". */

PmonSpecEditor *pmon_spec_editor_new(PmonScene *scene);
void pmon_spec_editor_show_entry(PmonSpecEditor *self, const PmonEntry *entry);
void pmon_spec_editor_show_text(PmonSpecEditor *self, const char *spec);
/* NULL while it is not a valid spec. */
const char *pmon_spec_editor_spec(PmonSpecEditor *self);
