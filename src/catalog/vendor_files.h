/* The files that a path stands for when it is added or imported. */
#pragma once

#include "host/machine.h"

typedef struct {
    char *path; /* of the file, or of one of the kernel's folders */
    char *text;
} PmonVendorFile;

/* An array of PmonVendorFile, the one that was named first. With one of Intel's metric files come
 * the event lists near it, and a file of the kernel's stands for its folder. @machine chooses among
 * the kernel's folders; it is NULL for another computer. */
GPtrArray *pmon_vendor_files_read(const char *path, const PmonMachine *machine, GError **error);
