/* A total over the lines of a file whose devices come, go, change their names and are reset. */
#pragma once

#include "host/os_table.h"

/* The devices of one file, followed from reading to reading. */
typedef struct PmonRoster PmonRoster;

/* @table has just been read, and is borrowed. */
PmonRoster *pmon_roster_new(const PmonHost *host, const PmonOsTable *table);
void pmon_roster_free(PmonRoster *roster);
/* The table has been read again. */
void pmon_roster_update(PmonRoster *roster);

/* One field, added up over the devices that count. It must see every update of its roster. */
typedef struct PmonOsTotal PmonOsTotal;

PmonOsTotal *pmon_os_total_new(const PmonRoster *roster, gboolean is_level);
void pmon_os_total_free(PmonOsTotal *total);
/* Sets @value to the level, or to all that the devices have gained so far; FALSE if a device lacks
 * @field. Clears @is_continuous if too much is not known of the time since the last reading. */
gboolean pmon_os_total_read(PmonOsTotal *total, guint field, guint64 *value,
                            gboolean *is_continuous);
