/* The computer on which this program runs. */
#pragma once

#include "feed/computer.h"

/* Takes @context. */
PmonComputer *pmon_local_computer_new(PmonContext *context);
