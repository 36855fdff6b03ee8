/* Puts the built-in, the user's and the vendors' metrics together into one top-down tree. */
#pragma once

#include "catalog/resolver.h"
#include "model/schema.h"
#include "model/tree.h"

/* A metric of the user's whose parent is not in it is reported to @user. */
PmonTree *pmon_tree_of_metrics(const PmonResolver *resolver, gboolean with_vendors,
                               PmonUserFiles *user);

/* Of those built-in nodes that a recording has columns for. Reads no machine. */
PmonTree *pmon_tree_of_columns(const PmonSchema *schema);
