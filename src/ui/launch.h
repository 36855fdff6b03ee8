/* Further windows. Each is a process of its own, so this one goes on counting. */
#pragma once

#include <signal.h>

#include "ui/scene.h"

/* Asks a window to come to the front. */
#define PMON_RAISE_SIGNAL SIGUSR1

void pmon_launch_recording(PmonScene *scene, const char *path);
/* A core that has a window gets that raised. @core may be PMON_LOWEST_FREE_CORE. */
void pmon_launch_core(PmonScene *scene, int core);
void pmon_launch_process(PmonScene *scene, pid_t pid, gboolean samples);
void pmon_launch_thread(PmonScene *scene, pid_t tid);
void pmon_launch_cgroup(PmonScene *scene, const char *cgroup);
void pmon_launch_host(PmonScene *scene, const char *host);
/* Opens the recordings that are dropped on @widget. */
void pmon_launch_accept_drops(PmonScene *scene, GtkWidget *widget);
