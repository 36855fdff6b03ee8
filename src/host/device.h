/* Which interfaces, disks and interrupt lines make up a total, so that no work counts twice. */
#pragma once

#include "host/os_table.h"

/* A total is of the devices that have the highest rank there is. */
typedef enum {
    PMON_RANK_NEVER,        /* its work is also another's, or never leaves the machine */
    PMON_RANK_SOFTWARE,     /* it rests on nothing that can be seen from here */
    PMON_RANK_OUTWARD_PORT, /* as the next, but a port of a bridge or a bond */
    PMON_RANK_OUTWARD,      /* it leads to another network namespace */
    PMON_RANK_HARDWARE,
} PmonDeviceRank;

typedef struct {
    char *name;
    guint line;  /* in its table */
    guint index; /* the kernel's number, which outlasts a change of name; 0 if it is not known */
    PmonDeviceRank rank;
} PmonDevice;

/* Each fills in ranks and indexes. */
void pmon_interfaces_rank(const PmonHost *host, PmonDevice *devices, guint n_devices);
void pmon_disks_rank(const PmonHost *host, PmonDevice *devices, guint n_devices);
void pmon_interrupts_rank(const PmonOsTable *table, PmonDevice *devices, guint n_devices);
