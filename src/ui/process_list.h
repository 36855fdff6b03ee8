/* The user's processes, busiest first. The one chosen gets a new window. */
#pragma once

#include "ui/scene.h"
#include "ui/search_list.h"

PmonSearchList *pmon_process_list_new(PmonScene *scene, GError **error);
