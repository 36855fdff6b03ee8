/* Containers and services with their present load, busiest first. The one chosen gets a new
 * window. */
#pragma once

#include "ui/scene.h"
#include "ui/search_list.h"

/* It measures while it is on show. */
PmonSearchList *pmon_cgroup_list_new(PmonScene *scene);
