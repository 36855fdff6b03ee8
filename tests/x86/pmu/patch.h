/* Changes to the running QEMU's own code and tables. They are tied to version 7.2. */
#pragma once

/* Puts @ours in the place of the helper that emulates an instruction, and returns QEMU's own.
 * Exits if there is no such helper. */
void *patch_helper(const char *name, void *ours);
/* With -icount, a CPU that spins uses up the time to each deadline, and the next one starves. This
 * keeps every turn short. Call it once the accelerator is loaded. */
void patch_turns(void);
