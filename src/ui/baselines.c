#include "ui/baselines.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "recording/load.h"

/* What has been running for a while has no start that the other's could be put at. */
static gboolean is_a_run(PmonScene *scene)
{
    PmonControls *controls = pmon_scene_controls(scene);
    const PmonFollowed *program = controls ? pmon_controls_watched(controls)->program : NULL;
    return !controls || (program && program->is_command);
}

PmonBaseline *pmon_load_baseline(PmonSession *session, const char *path, PmonBaselineKind kind,
                                 GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    PmonDataset *dataset = pmon_recording_load(path, NULL, warnings, error);
    for (guint i = 0; i < warnings->len; i++)
        pmon_session_tell(session, g_strdup(warnings->pdata[i]), FALSE);
    g_autofree char *file_name = g_filename_display_basename(path);
    g_autofree char *name = pmon_printable(file_name);
    return dataset ? pmon_baseline_new(kind, dataset, name) : NULL;
}

gboolean pmon_scene_compare_with(PmonScene *scene, const char *path, GError **error)
{
    PmonBaseline *baseline =
        pmon_load_baseline(pmon_scene_session(scene), path,
                           is_a_run(scene) ? PMON_BASELINE_RUN : PMON_BASELINE_FILE, error);
    if (baseline)
        pmon_scene_set_baseline(scene, baseline);
    return baseline != NULL;
}

void pmon_scene_keep_selection(PmonScene *scene)
{
    gint64 from_ns, to_ns;
    if (!pmon_scene_selection(scene, &from_ns, &to_ns))
        return;
    PmonDataset *dataset =
        pmon_channel_copy(pmon_session_shown(pmon_scene_session(scene)), from_ns, to_ns);
    g_autofree char *length = g_strdup_printf("%.*f s", to_ns - from_ns < PMON_NS_PER_S ? 3 : 1,
                                              (double)(to_ns - from_ns) / 1e9);
    g_autofree char *name = g_strdup_printf(_("Baseline of %s"), length);
    pmon_timeline_select(pmon_scene_timeline(scene), 0, 0);
    pmon_scene_set_baseline(scene, pmon_baseline_new(PMON_BASELINE_PERIOD, dataset, name));
}
