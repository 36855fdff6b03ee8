/* Where this program's own files are. */
#pragma once

/* The executable's folder, BUILD/src, when it runs from a build tree. Otherwise NULL. */
char *pmon_uninstalled_dir(void);
