#include "patch.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "qemu.h"

#define PAGE 4096UL
#define LONGEST_TURN_NS 10000
#define LEA_SIZE 7
#define JUMP_SIZE 16

typedef struct {
    const char *name; /* a part of its file's name; empty for the program, which comes first */
    unsigned char *base, *text, *text_end;
    unsigned char **data, **data_end;
} Image;

static int find_image(struct dl_phdr_info *info, size_t size, void *data)
{
    Image *image = data;
    if (!strstr(info->dlpi_name, image->name))
        return 0;
    image->base = (void *)info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + header->p_vaddr, end = start + header->p_filesz;
        if (header->p_type == PT_LOAD && header->p_flags & PF_X) {
            image->text = (void *)start;
            image->text_end = (void *)end;
        } else if (header->p_type == PT_LOAD && header->p_flags & PF_W) {
            image->data = (void *)((start + 7) & ~7UL);
            image->data_end = (void *)(end & ~7UL);
        }
    }
    return 1;
}

static void overwrite(void *at, const void *bytes, size_t size, int protection)
{
    uintptr_t page = (uintptr_t)at & ~(PAGE - 1), length = (uintptr_t)at + size - page;
    mprotect((void *)page, length, PROT_READ | PROT_WRITE);
    memcpy(at, bytes, size);
    mprotect((void *)page, length, protection);
}

/* Helpers have no symbols, but a table lists {function, name}. */
static unsigned char **find_entry(const Image *qemu, const char *name)
{
    for (unsigned char **entry = qemu->data; entry + 2 <= qemu->data_end; entry++) {
        if (entry[0] >= qemu->text && entry[0] < qemu->text_end && entry[1] >= qemu->text_end &&
            entry[1] < (unsigned char *)qemu->data && !strcmp((char *)entry[1], name))
            return entry;
    }
    return NULL;
}

/* The translator takes a helper's address with a RIP-relative lea. Returns how many there were. */
static int redirect_uses(const Image *qemu, const unsigned char *from, const unsigned char *to)
{
    int uses = 0;
    for (unsigned char *at = qemu->text; at + LEA_SIZE <= qemu->text_end; at++) {
        int32_t offset;
        memcpy(&offset, at + 3, sizeof offset);
        if (at[1] == 0x8d && (at[0] & 0xfb) == 0x48 && (at[2] & 0xc7) == 5 &&
            at + LEA_SIZE + offset == from) {
            offset = to - (at + LEA_SIZE);
            overwrite(at + 3, &offset, sizeof offset, PROT_READ | PROT_EXEC);
            uses++;
        }
    }
    return uses;
}

void *patch_helper(const char *name, void *ours)
{
    static const unsigned char jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    /* Just below the program, and so within a lea's reach. */
    static unsigned char *jump;
    Image qemu = {""};
    dl_iterate_phdr(find_image, &qemu);
    if (!jump)
        jump = mmap(qemu.base - 0x100000, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    unsigned char **entry = find_entry(&qemu, name);
    if (!entry || jump == MAP_FAILED || !redirect_uses(&qemu, *entry, jump)) {
        fprintf(stderr, "This QEMU has no helper \"%s\" where 7.2 has it.\n", name);
        exit(1);
    }
    void *own = *entry;
    memcpy(jump, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(jump + sizeof jump_through_next_word, &ours, sizeof ours);
    overwrite(entry, &jump, sizeof jump, PROT_READ | PROT_WRITE);
    jump += JUMP_SIZE;
    return own;
}

static int64_t short_turn(int64_t ns)
{
    return icount_round(ns < LONGEST_TURN_NS ? ns : LONGEST_TURN_NS);
}

/* The accelerator asks icount_round() how long a CPU's turn is, through an import. */
void patch_turns(void)
{
    Image accelerator = {"accel-tcg"};
    dl_iterate_phdr(find_image, &accelerator);
    void *ours = short_turn;
    for (unsigned char **slot = accelerator.data; slot < accelerator.data_end; slot++) {
        if ((void *)*slot == icount_round)
            overwrite(slot, &ours, sizeof ours, PROT_READ | PROT_WRITE);
    }
}
