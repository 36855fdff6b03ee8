/* Where this program's own files are. */
#pragma once

/* This program's executable. NULL if it is gone, as after an upgrade. */
char *pmon_own_executable(void);
/* The executable's folder, BUILD/src, when it runs from a build tree. Otherwise NULL. */
char *pmon_uninstalled_dir(void);
