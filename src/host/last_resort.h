/* Turns GLib's abort for want of memory, a thread or a descriptor into a message and the status 1.
 */
#pragma once

void pmon_last_resort_install(void);
