/* The pointer and the keyboard on the flame graph. */
#pragma once

#include "ui/flame_view.h"

void pmon_flame_input_add(PmonFlameView *view);
/* Gives @view the focus, and moves its cursor. */
void pmon_flame_input_step(PmonFlameView *view, PmonFlameStep step);
/* The stack of the frame at the cursor, to the clipboard. */
void pmon_flame_input_copy(PmonFlameView *view);
