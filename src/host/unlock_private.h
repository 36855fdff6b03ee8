/* What the unlock*.c files share. */
#pragma once

#include "host/unlock.h"

/* Takes over @socket, on which the helper has said hello. */
PmonUnlock *pmon_unlock_new(int socket);
