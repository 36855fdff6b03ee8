/* Under Wayland a pane is a subsurface, which the pointer does not notice. */
#include "ui/pane_backend.h"

#ifdef GDK_WINDOWING_WAYLAND
#include <gdk/wayland/gdkwayland.h>
#include <sys/mman.h>
#include <unistd.h>

#define BUFFERS 2

typedef struct {
    struct wl_shm *shm;
    struct wl_subcompositor *subcompositor;
} Globals;

typedef struct {
    struct wl_buffer *handle;
    void *pixels;
    int width, height;
    gboolean is_busy;
} Buffer;

typedef struct {
    PmonPane pane;
    const Globals *globals;
    struct wl_surface *surface;
    struct wl_subsurface *subsurface;
    Buffer buffers[BUFFERS];
} WaylandPane;

static void on_global(void *data, struct wl_registry *registry, uint32_t name,
                      const char *interface, uint32_t version)
{
    Globals *globals = data;
    if (g_str_equal(interface, wl_shm_interface.name))
        globals->shm = wl_registry_bind(registry, name, &wl_shm_interface, 1);
    else if (g_str_equal(interface, wl_subcompositor_interface.name))
        globals->subcompositor = wl_registry_bind(registry, name, &wl_subcompositor_interface, 1);
}

static void on_global_gone(void *data, struct wl_registry *registry, uint32_t name)
{
}

/* Asked for on a queue of its own, so that none of GTK's events is handled meanwhile. */
static const Globals *globals_of(GdkDisplay *display)
{
    static const struct wl_registry_listener listener = {on_global, on_global_gone};
    Globals *globals = g_object_get_data(G_OBJECT(display), "pane-globals");
    if (globals)
        return globals;
    globals = g_new0(Globals, 1);
    g_object_set_data_full(G_OBJECT(display), "pane-globals", globals, g_free);
    struct wl_display *connection = gdk_wayland_display_get_wl_display(display);
    struct wl_event_queue *queue = wl_display_create_queue(connection);
    struct wl_registry *registry = wl_display_get_registry(connection);
    wl_proxy_set_queue((struct wl_proxy *)registry, queue);
    wl_registry_add_listener(registry, &listener, globals);
    wl_display_roundtrip_queue(connection, queue);
    wl_registry_destroy(registry);
    if (globals->shm)
        wl_proxy_set_queue((struct wl_proxy *)globals->shm, NULL);
    if (globals->subcompositor)
        wl_proxy_set_queue((struct wl_proxy *)globals->subcompositor, NULL);
    wl_event_queue_destroy(queue);
    return globals;
}

static gsize size_of(const Buffer *buffer)
{
    return sizeof(guint32) * buffer->width * buffer->height;
}

static void buffer_clear(Buffer *buffer)
{
    if (buffer->handle) {
        wl_buffer_destroy(buffer->handle);
        munmap(buffer->pixels, size_of(buffer));
    }
    *buffer = (Buffer){0};
}

static void on_release(void *buffer, struct wl_buffer *handle)
{
    ((Buffer *)buffer)->is_busy = FALSE;
}

static gboolean buffer_fit(Buffer *buffer, struct wl_shm *shm, int width, int height)
{
    static const struct wl_buffer_listener listener = {on_release};
    if (buffer->handle && buffer->width == width && buffer->height == height)
        return TRUE;
    buffer_clear(buffer);
    *buffer = (Buffer){.width = width, .height = height};
    int fd = memfd_create("pane", MFD_CLOEXEC);
    if (fd < 0)
        return FALSE;
    buffer->pixels = ftruncate(fd, (off_t)size_of(buffer)) == 0
                         ? mmap(NULL, size_of(buffer), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                         : MAP_FAILED;
    if (buffer->pixels != MAP_FAILED) {
        struct wl_shm_pool *pool = wl_shm_create_pool(shm, fd, (int)size_of(buffer));
        buffer->handle =
            wl_shm_pool_create_buffer(pool, 0, width, height, 4 * width, WL_SHM_FORMAT_XRGB8888);
        wl_buffer_add_listener(buffer->handle, &listener, buffer);
        wl_shm_pool_destroy(pool);
    }
    close(fd);
    return buffer->handle != NULL;
}

/* All this takes effect with the window's own commit. */
static void hide(PmonPane *pane)
{
    WaylandPane *self = (WaylandPane *)pane;
    wl_subsurface_set_position(self->subsurface, pane->place.x, pane->place.y);
    if (!pane->is_shown)
        return;
    wl_subsurface_set_sync(self->subsurface);
    wl_surface_attach(self->surface, NULL, 0, 0);
    wl_surface_commit(self->surface);
}

static gboolean show(PmonPane *pane, cairo_surface_t *picture)
{
    WaylandPane *self = (WaylandPane *)pane;
    Buffer *buffer = &self->buffers[self->buffers[0].is_busy];
    if (buffer->is_busy ||
        !buffer_fit(buffer, self->globals->shm, cairo_image_surface_get_width(picture),
                    cairo_image_surface_get_height(picture)))
        return FALSE;
    memcpy(buffer->pixels, cairo_image_surface_get_data(picture), size_of(buffer));
    buffer->is_busy = TRUE;
    if (!pane->is_shown) {
        wl_subsurface_set_desync(self->subsurface);
        wl_surface_set_buffer_scale(self->surface, pane->scale);
    }
    wl_surface_attach(self->surface, buffer->handle, 0, 0);
    wl_surface_damage(self->surface, 0, 0, pane->place.width, pane->place.height);
    wl_surface_commit(self->surface);
    return TRUE;
}

static void clear(PmonPane *pane)
{
    WaylandPane *self = (WaylandPane *)pane;
    wl_subsurface_destroy(self->subsurface);
    wl_surface_destroy(self->surface);
    for (int i = 0; i < BUFFERS; i++)
        buffer_clear(&self->buffers[i]);
}

PmonPane *pmon_wayland_pane_new(GdkSurface *surface)
{
    static const PmonPaneOps ops = {hide, show, clear};
    if (!GDK_IS_WAYLAND_SURFACE(surface))
        return NULL;
    GdkDisplay *display = gdk_surface_get_display(surface);
    struct wl_compositor *compositor = gdk_wayland_display_get_wl_compositor(display);
    const Globals *globals = globals_of(display);
    if (!globals->shm || !globals->subcompositor)
        return NULL;
    WaylandPane *self = g_new0(WaylandPane, 1);
    self->pane.ops = &ops;
    self->globals = globals;
    self->surface = wl_compositor_create_surface(compositor);
    self->subsurface = wl_subcompositor_get_subsurface(globals->subcompositor, self->surface,
                                                       gdk_wayland_surface_get_wl_surface(surface));
    struct wl_region *nothing = wl_compositor_create_region(compositor);
    wl_surface_set_input_region(self->surface, nothing);
    wl_region_destroy(nothing);
    return &self->pane;
}
#else
PmonPane *pmon_wayland_pane_new(GdkSurface *surface)
{
    return NULL;
}
#endif
