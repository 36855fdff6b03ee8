/* A processor's name for people, where /proc/cpuinfo has no useful "model name". */
#pragma once

/* Different cores are joined: "ARM Cortex-A55 + Cortex-A76". NULL if @cpuinfo names none. */
char *pmon_processor_name(const char *cpuinfo);
