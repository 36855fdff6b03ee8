/* A line with a formula's operands, each with its unit, and their values and its own as they come.
 */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_FORMULA_PREVIEW (pmon_formula_preview_get_type())
G_DECLARE_FINAL_TYPE(PmonFormulaPreview, pmon_formula_preview, PMON, FORMULA_PREVIEW, GtkBox)

PmonFormulaPreview *pmon_formula_preview_new(PmonScene *scene);
/* @text may be half written, and is counted only if @is_valid. Without an operand it is hidden. */
void pmon_formula_preview_show(PmonFormulaPreview *self, const char *text, gboolean is_valid);
