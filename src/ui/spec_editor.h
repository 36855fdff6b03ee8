/* The lower half of the event browser: unit masks, modes and modifiers, and the spec that they
 * make, with its encoding or its error. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_SPEC_EDITOR (pmon_spec_editor_get_type())
G_DECLARE_FINAL_TYPE(PmonSpecEditor, pmon_spec_editor, PMON, SPEC_EDITOR, GtkBox)

/* Signals: "accepted", "import-wanted", "completing" with the start of a name in an open brace,
 * and "stepping" with -1 or 1 for ↑ and ↓. */

PmonSpecEditor *pmon_spec_editor_new(PmonScene *scene);
void pmon_spec_editor_show_entry(PmonSpecEditor *self, const PmonEntry *entry);
void pmon_spec_editor_show_text(PmonSpecEditor *self, const char *spec);
/* While the user writes a formula, those two leave it alone, and this puts the entry in at the
 * cursor. FALSE at any other time. */
gboolean pmon_spec_editor_insert(PmonSpecEditor *self);
/* NULL while it is not a valid spec. */
const char *pmon_spec_editor_spec(PmonSpecEditor *self);
