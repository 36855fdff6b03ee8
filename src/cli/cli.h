/* What pmon's commands share. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdio.h>

#include "feed/computer.h"
#include "host/unlock.h"
#include "model/schema.h"

enum { PMON_EXIT_OK, PMON_EXIT_FAILURE, PMON_EXIT_USAGE };

/* A command gets its own name in argv[0]. It returns the exit status, or sets @error. */
typedef int PmonCommandFunc(char **argv, GError **error);
PmonCommandFunc pmon_command_info, pmon_command_list, pmon_command_encode, pmon_command_record,
    pmon_command_stat, pmon_command_profile, pmon_command_topdown, pmon_command_summary,
    pmon_command_compare, pmon_command_serve, pmon_command_agent;

/* One of perf's options that a command lacks. A NULL name ends them. */
typedef struct {
    const char *name;
    char letter;
    const char *instead; /* not yet translated */
} PmonPerfHabit;

typedef struct {
    const char *arguments; /* for --help */
    const char *summary;
    const GOptionEntry *options[4];
    guint min_words, max_words; /* that are not options */
    gboolean has_json, takes_command;
    gboolean takes_bare_command;      /* also without "--" */
    const PmonPerfHabit *perf_habits; /* or NULL */
    gboolean gains_access_later; /* by pmon_cli_gain_access(), since its options decide for what */
    gboolean uses_feeds;         /* so that with --host it runs here; any other runs there */
    gboolean only_reads_files;   /* so --host is refused, and the other common options do nothing */
    char *const *input;          /* an option that, if it is given, makes that so; or NULL */
} PmonSyntax;

typedef struct {
    GStrv words;
    char **command; /* what follows "--", or NULL */
    gboolean json, wants_unlock;
    char *host, *sysroot;
    GStrv event_lists;
    GStrv far_words;        /* if it is to run on the host: all of its arguments; else NULL */
    PmonComputer *computer; /* NULL for a command that only reads files, or runs on the host */
    PmonContext *context;   /* that computer's, if it is this one */
    PmonFollowed *program;  /* on that computer, for a PmonCliTarget; or NULL */
    PmonUnlock *unlock;
} PmonCli;

/* Reads the options, with those that every command takes, and then the machine. */
PmonCli *pmon_cli_new(const PmonSyntax *syntax, char **argv, GError **error);
void pmon_cli_free(PmonCli *cli);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonCli, pmon_cli_free)

/* Asks polkit for @kind, if --unlock was given. With --host, connects. */
gboolean pmon_cli_gain_access(PmonCli *cli, PmonUnlockKind kind, GError **error);

/* For an agent, whose user cannot be asked: takes what polkit gives of @most without a password.
 * NULL if that is nothing, or is not needed. */
PmonUnlock *pmon_cli_unlock_silently(PmonHost *host, PmonUnlockKind most);

/* As the user named the machine that counts; NULL if they are at it. */
const char *pmon_cli_ssh_host(void);

void pmon_cli_say_problems(PmonCli *cli);
/* The reason, and where permission is what is missing, the choices. */
char *pmon_cli_explain(PmonVerdict verdict);
/* Says how a column that counts falls short of its whole target. */
void pmon_cli_say_limits(const PmonColumn *column);
/* Says what does not count. Fails for a wrong spec, and when nothing counts. */
gboolean pmon_cli_check_schema(PmonCli *cli, const PmonSchema *schema, GError **error);

/* In at least @width characters: to the right, or with a negative one to the left. */
void pmon_cli_append_padded(GString *text, const char *cell, int width);

/* Takes @object. */
GString *pmon_cli_json_text(JsonObject *object);
/* Null unless it is finite. */
void pmon_cli_json_number(JsonObject *object, const char *key, double value);
/* An empty one, which @object owns. */
JsonArray *pmon_cli_json_add_array(JsonObject *object, const char *key);
/* Sets "status", "reason" and "reason_code". */
void pmon_cli_json_verdict(JsonObject *object, PmonVerdict verdict);

/* Standard output; or for an agent, where it collects the result, whatever file was named. */
int pmon_cli_result_fd(void);
