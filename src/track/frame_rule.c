#include "track/frame_rule.h"

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

enum { WORD = 8, DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN = 16, MOST_REMEMBERED = 8, MOST_WORDS = 1 << 22 };

/* The compiler's run-time library finds the entry for an address, but has no header that says so. */
struct entry_bases {
    void *text, *data, *function;
};
const uint8_t *find_entry(void *address, struct entry_bases *bases) __asm__("_Unwind_Find_FDE");

struct row {
    uint64_t reg, offset; /* the caller's stack pointer is their sum */
    uint64_t base_saved;  /* words below that */
    bool is_last, is_unusual;
};

/* The program that makes the rows. It is the process's own, which exceptions rely on too. */
struct program {
    const uint8_t *at, *end;
    uintptr_t address, wanted;
    struct row row, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

static uint64_t take_fixed(struct program *p, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, p->at, size);
    p->at += size;
    return value;
}

static uint64_t take_number(struct program *p)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        value |= (uint64_t)(*p->at & 0x7f) << shift % 64;
        if (!(*p->at++ & 0x80))
            return value;
    }
}

static void save_register(struct program *p, uint64_t reg, uint64_t words)
{
    if (reg == DWARF_RBP)
        p->row.base_saved = words;
    p->row.is_unusual |= reg == DWARF_RSP || (reg == DWARF_RETURN && words != 1);
}

static void run_rare(struct program *p, uint8_t code)
{
    if (code == DW_CFA_remember_state && p->depth < MOST_REMEMBERED) {
        p->remembered[p->depth++] = p->row;
    } else if (code == DW_CFA_restore_state && p->depth) {
        p->row = p->remembered[--p->depth];
    } else if (code == DW_CFA_GNU_args_size) {
        take_number(p);
    } else if (code == DW_CFA_undefined) {
        p->row.is_last |= take_number(p) == DWARF_RETURN;
    } else if (code != DW_CFA_nop) {
        p->row.is_unusual = true;
    }
}

static void run(struct program *p)
{
    while (p->at < p->end && p->address < p->wanted && !p->row.is_unusual) {
        uint8_t code = *p->at++;
        uint8_t low = code & 0x3f;
        if (code - low == DW_CFA_advance_loc) {
            p->address += low;
        } else if (code - low == DW_CFA_offset) {
            save_register(p, low, take_number(p));
        } else if (code - low == DW_CFA_restore) {
            p->row.base_saved = low == DWARF_RBP ? p->initial.base_saved : p->row.base_saved;
        } else if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4) {
            p->address += take_fixed(p, (size_t)1 << (code - DW_CFA_advance_loc1));
        } else if (code >= DW_CFA_def_cfa && code <= DW_CFA_def_cfa_offset) {
            p->row.reg = code != DW_CFA_def_cfa_offset ? take_number(p) : p->row.reg;
            p->row.offset = code != DW_CFA_def_cfa_register ? take_number(p) : p->row.offset;
        } else {
            run_rare(p, code);
        }
    }
}

/* Fails unless it has the form that compilers give ordinary functions. */
static bool run_common_part(struct program *p, const uint8_t *start)
{
    enum { STEP_OF_A_WORD = 0x78, FOUR_BYTES = DW_EH_PE_pcrel | DW_EH_PE_sdata4 };
    p->at = start;
    uint64_t length = take_fixed(p, 4);
    p->end = p->at + length;
    p->at += 5; /* the id and the version */
    const char *additions = (const char *)p->at;
    p->at += strlen(additions) + 1;
    if ((strcmp(additions, "zR") != 0 && strcmp(additions, "zPLR") != 0) || take_number(p) != 1 ||
        take_number(p) != STEP_OF_A_WORD || take_number(p) != DWARF_RETURN)
        return false;
    length = take_number(p);
    p->at += length;
    if (p->at[-1] != FOUR_BYTES)
        return false;
    run(p);
    p->initial = p->row;
    return true;
}

uint32_t find_frame_rule(uintptr_t return_address)
{
    struct entry_bases bases;
    const uint8_t *entry =
        find_entry((void *)(return_address - 1), &bases); // NOLINT(performance-no-int-to-ptr)
    if (!entry)
        return RULE_LAST;
    struct program p = {.at = entry, .address = (uintptr_t)bases.function, .wanted = return_address};
    const uint8_t *end = entry + 4 + take_fixed(&p, 4);
    if (!run_common_part(&p, entry + 4 - take_fixed(&p, 4)))
        return RULE_UNUSUAL;
    p.at = entry + 16; /* past the two above, and the function's start and length */
    uint64_t additions = take_number(&p);
    p.at += additions;
    p.end = end;
    run(&p);
    struct row row = p.row;
    if (row.is_last && !row.is_unusual)
        return RULE_LAST;
    if (row.is_unusual || (row.reg != DWARF_RSP && row.reg != DWARF_RBP) || !row.offset ||
        row.offset % WORD || row.offset / WORD >= MOST_WORDS || row.base_saved > RULE_BASE_MASK)
        return RULE_UNUSUAL;
    return (uint32_t)(row.offset / WORD << RULE_SIZE_SHIFT | row.base_saved << RULE_BASE_SHIFT |
                      (row.reg == DWARF_RBP));
}
