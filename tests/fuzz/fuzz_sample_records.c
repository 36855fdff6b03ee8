/* The kernel's records, and the stacks in them, which a profiled program is free to fill.
 *
 * The first byte chooses the samples' fields, and the rest is records. Addresses are taken as
 * offsets into the C library, so that its real rules meet any registers and stack. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>

#include "profile/records.h"
#include "profile/unwinder.h"
#include "rig.h"

#define OFFSET_BITS 21

static PmonUnwindTable *tables[2];

static PmonCodeAt find_code(guint64 address, gpointer data)
{
    return (PmonCodeAt){
        .origin = ((address >> OFFSET_BITS) + PMON_FILE_CODE) % 4,
        .table = (address >> OFFSET_BITS) % 4 ? NULL : tables[address >> (OFFSET_BITS + 2) & 1],
        .offset = address % (1 << OFFSET_BITS),
    };
}

static void read_tables(void)
{
    Dl_info libc;
    g_assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &libc));
    tables[0] = pmon_unwind_table_read(open(libc.dli_fname, O_RDONLY | O_CLOEXEC));
    g_assert_nonnull(tables[0]);
    tables[1] = pmon_unwind_table_read_vdso();
}

static void unwind(const PmonCapture *capture)
{
    static PmonStack stack;
    pmon_unwind_kernel(capture, FALSE, &stack);
    pmon_unwind_user(capture, find_code, NULL, &stack);
    g_assert_cmpuint(stack.n_kernel, <=, stack.n_frames);
    g_assert_cmpuint(stack.n_frames, <=, PMON_MAX_STACK_DEPTH);
    g_assert_true(stack.end == PMON_STACK_WHOLE || pmon_cut_name(stack.end));
    for (guint i = stack.n_kernel; i < stack.n_frames; i++) {
        g_assert_true(find_code(stack.addresses[i], NULL).origin != PMON_NOT_CODE ||
                      find_code(stack.addresses[i] - 1, NULL).origin != PMON_NOT_CODE);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    if (!tables[0])
        read_tables();
    PmonSampleLayout layout = {
        .kind = data[0] & 1 ? PMON_RECORD_WAIT_SAMPLE : PMON_RECORD_SAMPLE,
        .fields = (data[0] & 2 ? PERF_SAMPLE_PERIOD : 0) |
                  (data[0] & 4 ? PERF_SAMPLE_CALLCHAIN : 0) |
                  (data[0] & 8 ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
        .stride = data[0] & 16 ? 2 : 1,
    };
    PmonRingCursor cursor = {.is_watched = data[0] & 32};
    g_autoptr(GArray) records = pmon_records_new();
    struct perf_event_header header;
    for (size_t next = 1; size - next >= sizeof header; next += header.size) {
        memcpy(&header, data + next, sizeof header);
        header.size = CLAMP(header.size, sizeof header, size - next);
        g_autofree struct perf_event_header *raw = g_memdup2(data + next, header.size);
        *raw = header;
        pmon_records_parse(records, raw, &layout, &cursor);
    }
    pmon_records_sort(records);
    for (guint i = 0; i < records->len; i++) {
        const PmonRecord *record = &g_array_index(records, PmonRecord, i);
        if (record->kind == layout.kind && record->sample.capture)
            unwind(record->sample.capture);
        if (record->kind == PMON_RECORD_RENAME || record->kind == PMON_RECORD_EXEC)
            g_assert_nonnull(memchr(record->name, 0, sizeof record->name));
    }
    return 0;
}
