#pragma once

#include "model/column.h"
#include "publish/layout.h"

/* Sets @column's unit, explanation and kind to what a program declared. */
void pmon_published_describe(PmonColumn *column, const PmonSegmentDeclaration *declaration);
