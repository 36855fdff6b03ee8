/* A device's name may hold almost any byte. In a spec, an awkward one is written as %2C is for a
 * comma; an interface's name never holds a % of its own. */
#pragma once

#include "host/os_table.h"

/* The devices that have a line in @file at present, each once. */
GStrv pmon_device_names_list(const PmonHost *host, const char *file, PmonLineKind kind);

char *pmon_device_name_escape(const char *name);
char *pmon_device_name_unescape(const char *text);
/* For people: as it is where it can be printed. */
char *pmon_device_name_display(const char *name);

/* The length of the longest name of a present interface or disk with which @text starts, and
 * which @end follows, or the end of @text unless @end is a brace; or 0. */
gsize pmon_device_name_length(const PmonHost *host, const char *text, char end);
