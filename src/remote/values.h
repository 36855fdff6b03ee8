/* The values that messages hold, as remote/coder.h writes and reads them. What is read is the
 * caller's to free, after a fault too, and keeps the promises of its type unless there was one. */
#pragma once

#include "feed/computer.h"
#include "host/unlock.h"
#include "remote/coder.h"

#define PMON_MAX_COMMAND_WORDS 65536
#define PMON_MAX_QUOTES 4096
#define PMON_MAX_EVENT_LISTS 64

/* The client's first message. */
typedef struct {
    char *host;    /* as the user named it */
    char *sysroot; /* or NULL */
    GStrv event_lists;
    gboolean may_unlock; /* for as much of the next as polkit gives without a password */
    PmonUnlockKind most;
} PmonHello;

/* The answer to it. */
typedef struct {
    char *boot_id;
    gint64 now_ns;
    GPtrArray *cores; /* of PmonCore */
} PmonWelcome;

void pmon_code_hello(PmonCoder *coder, PmonHello *hello);
void pmon_hello_clear(PmonHello *hello);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonHello, pmon_hello_clear)
void pmon_code_welcome(PmonCoder *coder, PmonWelcome *welcome);
void pmon_welcome_clear(PmonWelcome *welcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonWelcome, pmon_welcome_clear)

/* Of a program, only that it is one: the agent knows which it follows. */
void pmon_code_target(PmonCoder *coder, PmonTarget *target);
/* Reading fills in a request that is all zero, for pmon_request_free(). */
void pmon_code_request(PmonCoder *coder, PmonRequest *request);
/* Without its target, which is the feed's. The spec is interned. */
void pmon_code_sample_request(PmonCoder *coder, PmonSampleRequest *request);
/* Reading gives a command and IDs that are the caller's. */
void pmon_code_choice(PmonCoder *coder, PmonProgramChoice *choice);
/* Its target and its texts. */
void pmon_code_followed(PmonCoder *coder, PmonFollowed *followed);

void pmon_code_column(PmonCoder *coder, PmonColumn *column);
void pmon_code_schema(PmonCoder *coder, PmonSchema **slot);
void pmon_code_preset(PmonCoder *coder, PmonPreset *preset);

/* Reading adds to an empty array of the kind. */
void pmon_code_entries(PmonCoder *coder, GPtrArray *entries);
void pmon_code_tree(PmonCoder *coder, PmonTree *tree);
void pmon_code_presets(PmonCoder *coder, GPtrArray *presets);
void pmon_code_processes(PmonCoder *coder, GArray *processes);
void pmon_code_cgroups(PmonCoder *coder, GArray *cgroups);
