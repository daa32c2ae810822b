#include "code/blame.h"

#include "base/limits.h"
#include "code/predecessors.h"
#include "symbols/image.h"

/* How many instructions after a load are searched for the store of its bytes. */
enum { LONGEST_UPDATE = 12 };
/* So many instructions after a slow one retire along with it, and get some of its samples. */
enum { RETIRED_ALONG = 6 };

struct decoded_function {
    uint64_t start;
    int32_t *predecessors;
    struct function code;
    struct function_patterns patterns;
};

/* The unwinder's index lists every function, in a stripped binary too, and costs nothing to read. */
static void read_unwind_index(struct blamer *blamer)
{
    enum { USUAL_ENCODINGS = 0x3b031b01 /* a sorted table of 32-bit distances from the section */ };
    GElf_Shdr header;
    struct cursor index = elf_file_content(blamer->file, ".eh_frame_hdr", &header);
    if (cursor_u32(&index) != USUAL_ENCODINGS)
        return;
    cursor_u32(&index);
    for (uint32_t left = cursor_u32(&index); left && cursor_left(&index) >= sizeof(uint64_t); left--)
        vec_push(&blamer->starts, header.sh_addr + (uint64_t)(int32_t)cursor_u64(&index));
}

static void read_symbols(struct blamer *blamer, const struct finder *finder,
                         const struct binary_identity *identity)
{
    CLEANUP(image_close) struct image image = {0};
    image_open(&image, finder, identity);
    vec_each (symbol, &image.symbols.functions.symbols)
        vec_push(&blamer->starts, symbol->start);
}

void blamer_open(struct blamer *blamer, const struct finder *finder, const struct binary_identity *identity)
{
    /* The time of `perfdb track` is no part of the program's. */
    if (identity->kind != BINARY_FILE || ends_with(identity->path, "/libperfdb-track.so"))
        return;
    CLEANUP(found_files_close) struct found_files files = find_elf_files(finder, identity);
    if (!files.code || files.code->header.e_machine != EM_X86_64 ||
        files.code->header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    blamer->file = files.code;
    files.code = NULL;
    blamer->fuses_jumps = starts_with(finder->origin.cpuid ?: "", "GenuineIntel");
    read_unwind_index(blamer);
    /* The index may leave out the program's own code, and have only that of its start-up. */
    if (!blamer->starts.count || elf_file_section(blamer->file, ".gopclntab", NULL)) {
        blamer->starts.count = 0;
        read_symbols(blamer, finder, identity);
    }
    elf_file_drop_descriptor(blamer->file);
}

/* NULL if it is unknown, or too long. */
static struct decoded_function *function_at(struct blamer *blamer, uint64_t address)
{
    size_t next = 0;
    for (size_t high = blamer->starts.count; next < high;) {
        size_t middle = (next + high) / 2;
        if (blamer->starts.items[middle] <= address)
            next = middle + 1;
        else
            high = middle;
    }
    uint64_t start = next ? blamer->starts.items[next - 1] : 0;
    struct span code = next ? bytes_at(blamer->file, start) : (struct span){0};
    if (next < blamer->starts.count)
        code.length = MIN(code.length, blamer->starts.items[next] - start);
    if (address - start >= code.length || code.length > LIMIT_FUNCTION_BYTES)
        return NULL;
    struct decoded_function *function = intern_item(&blamer->decoded, struct decoded_function, &start, NULL);
    if (!function->predecessors) {
        function_add_code(&function->code, code, start);
        function_find_blocks(&function->code, start);
        function->predecessors =
            find_predecessors(blamer->file, &function->code, code.length, blamer->fuses_jumps);
    }
    return function;
}

/* The distance back to the instruction that ran before the one at an address; or NO_PREDECESSOR. */
static int32_t predecessor_at(struct blamer *blamer, uint64_t address)
{
    const struct decoded_function *function = function_at(blamer, address);
    return function ? function->predecessors[address - function->start] : NO_PREDECESSOR;
}

static bool decode_at(const struct blamer *blamer, uint64_t address, struct instruction *instruction)
{
    return decode_instruction(bytes_at(blamer->file, address), address, instruction);
}

static bool changes_address(const struct instruction *instruction, const struct memory_operand *memory)
{
    return instruction->changes & (1U << memory->base | 1U << memory->index);
}

/* In `load; add; store` the load waits for the line, and the store gets no samples though it is the cause. */
static bool is_written_back(const struct blamer *blamer, const struct instruction *load)
{
    const struct memory_operand *read = &load->memory;
    struct instruction next = *load;
    for (int i = 0; i < LONGEST_UPDATE && next.operation < OP_CALL && !changes_address(&next, read) &&
                    decode_at(blamer, next.address + next.length, &next);
         i++) {
        const struct memory_operand *written = &next.memory;
        if (next.has_memory && written->is_written && written->displacement == read->displacement &&
            written->base == read->base && written->index == read->index && written->scale == read->scale &&
            written->is_thread_local == read->is_thread_local)
            return true;
    }
    return false;
}

/* An access whose address comes from the division, as in `table[hash % size]`, only starts when that is done.
 */
static bool is_in_shadow_of_division(struct blamer *blamer, const struct instruction *access)
{
    struct instruction earlier = *access;
    for (int i = 0; i < RETIRED_ALONG; i++) {
        int32_t distance = predecessor_at(blamer, earlier.address);
        if (!distance || !decode_at(blamer, earlier.address - (uint64_t)distance, &earlier) ||
            changes_address(&earlier, &access->memory))
            return false;
        if (earlier.computes_long)
            return true;
    }
    return false;
}

static bool may_wait_for_data(const struct instruction *in)
{
    bool is_of_stack = in->operation >= OP_PUSH && in->operation != OP_JUMP;
    return in->has_memory && in->memory.is_only_access && !is_of_stack && !in->computes_long;
}

/* A `pause` takes the time of a spin, which waits for the word that it reads. */
static bool find_spin(struct blamer *blamer, uint64_t address, struct instruction *access)
{
    enum { FURTHEST = 6 };
    struct decoded_function *function = function_at(blamer, address);
    uint32_t at = function ? instruction_at(&function->code, address) : NO_INDEX;
    if (at == NO_INDEX || !at || !function->code.code.items[at - 1].is_pause)
        return false;
    for (uint32_t back = 0; back <= MIN(at, FURTHEST); back++) {
        *access = function->code.code.items[at - back];
        if (may_wait_for_data(access) &&
            pattern_at(&function->patterns, &function->code, access->address).row.kind == PATTERN_SPINNING)
            return true;
    }
    return false;
}

struct blame blame_at(struct blamer *blamer, uint64_t offset, bool is_exact)
{
    uint64_t address;
    struct instruction in;
    if (!blamer->file || !elf_file_address(blamer->file, offset, &address) ||
        !decode_at(blamer, address, &in))
        return (struct blame){.kind = BLAME_NOTHING};
    struct instruction spin;
    bool spins = !is_exact && find_spin(blamer, address, &spin);
    int32_t distance = spins                         ? (int32_t)(address - spin.address)
                       : is_exact || in.is_resumable ? 0
                                                     : predecessor_at(blamer, address);
    if (spins)
        in = spin;
    else if (!is_exact && (!distance || !decode_at(blamer, address - (uint64_t)distance, &in)))
        return (struct blame){.kind = BLAME_IN_DOUBT};
    if (!may_wait_for_data(&in))
        return (struct blame){.kind = BLAME_NOTHING};
    if (is_in_shadow_of_division(blamer, &in))
        return (struct blame){.kind = BLAME_IN_DOUBT};
    struct blame blame = {BLAME_ACCESS,
                          in.memory,
                          distance,
                          in.is_locked,
                          in.is_prefetch,
                          .is_written_back = !in.memory.is_written && is_written_back(blamer, &in),
                          .keeps_address = !changes_address(&in, &in.memory) && !in.memory.is_thread_local &&
                                           !in.memory.has_vector_index};
    struct decoded_function *function = function_at(blamer, in.address);
    if (function)
        blame.pattern = pattern_at(&function->patterns, &function->code, in.address);
    if (in.memory.base == FROM_IP)
        blame.memory.displacement = (int64_t)((uint64_t)in.memory.displacement - address);
    return blame;
}

void blamer_close(struct blamer *blamer)
{
    for (uint32_t id = 1; id <= blamer->decoded.count; id++) {
        free(interned(&blamer->decoded, struct decoded_function, id)->predecessors);
        function_free(&interned(&blamer->decoded, struct decoded_function, id)->code);
        function_patterns_free(&interned(&blamer->decoded, struct decoded_function, id)->patterns);
    }
    interner_free(&blamer->decoded);
    vec_free(&blamer->starts);
    elf_file_close(blamer->file);
}

struct access_row row_of_blame(const struct blame *blame, uint32_t code)
{
    return (struct access_row){.op = blame->is_prefetch         ? "prefetch"
                                     : blame->memory.is_written ? "store"
                                                                : "load",
                               .data_src = UNKNOWN,
                               .remote = UNKNOWN,
                               .locked = blame->is_locked,
                               .blocked_by_data = UNKNOWN,
                               .blocked_by_address = UNKNOWN,
                               .access_size = blame->is_prefetch ? 0 : blame->memory.size,
                               .code = code,
                               .distance = (uint64_t)blame->distance,
                               .is_written_back = blame->is_written_back,
                               .lead = blame->keeps_address ? LEAD_NONE : blame->pattern.lead_kind,
                               .pattern = blame->pattern.row};
}
