#include "program.h"

#include <dwarf.h>
#include <elf.h>

#include "support/recording_parts.h"

const struct function_facts functions[FUNCTION_COUNT] = {
    [START_THREAD] = {"start_thread", START_THREAD, 0, 0},
    [WORKER_LOOP] = {"worker_loop", START_THREAD, 0, 0},
    [QUEUE_POP] = {"queue_pop", WORKER_LOOP, 0, 0},
    [SPIN_LOCK] = {"spin_lock", QUEUE_POP, 3, 12},
    [HANDLE_REQUEST] = {"handle_request", WORKER_LOOP, 0, 0},
    [PARSE_REQUEST] = {"parse_request", HANDLE_REQUEST, 10, 6},
    [TABLE_LOOKUP] = {"table_lookup", HANDLE_REQUEST, 3, 35},
    [HASH_KEY] = {"hash_key", TABLE_LOOKUP, 8, 1},
    [COMPARE_KEYS] = {"compare_keys", TABLE_LOOKUP, 6, 20},
    [COUNT_HIT] = {"count_hit", HANDLE_REQUEST, 0, 0},
    [SEND_REPLY] = {"send_reply", HANDLE_REQUEST, 0, 0},
    [COPY_VALUE] = {"copy_value", SEND_REPLY, 16, 2},
};

enum section { NOTE = 1, TEXT, BSS, ABBREVIATIONS, DEBUG_INFO, SYMBOLS, STRINGS, SECTION_COUNT };
enum abbreviation { UNIT = 1, BASE_TYPE, STRUCTURE, MEMBER, ARRAY, SUBRANGE, VARIABLE };
enum { SEGMENTS = 4, NOTE_START = sizeof(Elf64_Ehdr) + SEGMENTS * sizeof(Elf64_Phdr), NOTE_SIZE = 36 };

static size_t put_name(struct packet *out, const char *name)
{
    size_t offset = out->bytes.count;
    text_add_bytes(&out->bytes, name, strlen(name) + 1);
    return offset;
}

static void put_bytes_of(struct packet *out, struct gen_list values)
{
    for (size_t i = 0; i < values.count; i++)
        put_number(out, values.items[i], 1);
}

static void put_abbreviations(struct packet *out)
{
    enum { TYPE = DW_AT_type, REFERENCE = DW_FORM_ref4, BYTE = DW_FORM_data1, STRING = DW_FORM_string };
    put_bytes_of(out, LIST(UNIT, DW_TAG_compile_unit, 1, DW_AT_name, STRING, DW_AT_language, BYTE, 0, 0));
    put_bytes_of(out, LIST(BASE_TYPE, DW_TAG_base_type, 0, DW_AT_name, STRING, DW_AT_byte_size, BYTE,
                           DW_AT_encoding, BYTE, 0, 0));
    put_bytes_of(out, LIST(STRUCTURE, DW_TAG_structure_type, 1, DW_AT_byte_size, BYTE, 0, 0));
    put_bytes_of(out, LIST(MEMBER, DW_TAG_member, 0, DW_AT_name, STRING, TYPE, REFERENCE,
                           DW_AT_data_member_location, BYTE, 0, 0));
    put_bytes_of(out, LIST(ARRAY, DW_TAG_array_type, 1, TYPE, REFERENCE, 0, 0));
    put_bytes_of(out, LIST(SUBRANGE, DW_TAG_subrange_type, 0, DW_AT_upper_bound, BYTE, 0, 0));
    put_bytes_of(out, LIST(VARIABLE, DW_TAG_variable, 0, DW_AT_name, STRING, TYPE, REFERENCE, DW_AT_location,
                           DW_FORM_exprloc, 0, 0, 0));
}

static void put_typed(struct packet *out, enum abbreviation kind, const char *name, size_t type)
{
    put_number(out, kind, 1);
    put_name(out, name);
    put_u32(out, type);
}

/* All its members have one type. Returns the entry's offset. */
static size_t put_structure(struct packet *out, const char *const *members, size_t count, size_t type,
                            size_t member_size)
{
    size_t offset = out->bytes.count;
    put_bytes_of(out, LIST(STRUCTURE, count * member_size));
    for (size_t i = 0; i < count; i++) {
        put_typed(out, MEMBER, members[i], type);
        put_number(out, i * member_size, 1);
    }
    put_zeros(out, 1);
    return offset;
}

static void put_variable(struct packet *out, const char *name, size_t type, uint64_t address)
{
    put_typed(out, VARIABLE, name, type);
    put_bytes_of(out, LIST(9, DW_OP_addr));
    put_u64(out, address);
}

static void put_debug_info(struct packet *out)
{
    put_bytes_of(out, LIST(0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8, UNIT)); /* length, version, table, address size */
    put_name(out, "kvstore.c");
    put_number(out, DW_LANG_C99, 1);
    size_t word = out->bytes.count;
    put_number(out, BASE_TYPE, 1);
    put_name(out, "long");
    put_bytes_of(out, LIST(8, DW_ATE_signed));
    size_t counters = put_structure(out, (const char *[]){"hits", "misses"}, 2, word, 8);
    size_t array = out->bytes.count;
    put_number(out, ARRAY, 1);
    put_u32(out, counters);
    put_bytes_of(out, LIST(SUBRANGE, WORKERS - 1, 0));
    put_variable(out, "stats", put_structure(out, (const char *[]){"per_thread"}, 1, array, 64), STATS);
    put_variable(out, "queue", put_structure(out, (const char *[]){"lock", "head"}, 2, word, 8), QUEUE);
    put_zeros(out, 1);
    gen_require(out->bytes.count < 256, "the unit's length must fit a byte");
    out->bytes.items[0] = (char)(out->bytes.count - 4);
}

static void put_symbol(struct packet *sections, const char *name, uint64_t address, uint64_t size)
{
    bool code = address < DATA_START;
    put_u32(&sections[SYMBOLS], put_name(&sections[STRINGS], name));
    put_number(&sections[SYMBOLS], ELF64_ST_INFO(STB_GLOBAL, code ? STT_FUNC : STT_OBJECT), 2);
    put_number(&sections[SYMBOLS], code ? TEXT : BSS, 2);
    put_list(&sections[SYMBOLS], LIST(address, size));
}

static void fill_sections(struct packet *sections)
{
    put_list(&sections[NOTE], LIST(4 | UINT64_C(20) << 32)); /* the sizes of the name and of the id */
    put_u32(&sections[NOTE], NT_GNU_BUILD_ID);
    put_name(&sections[NOTE], "GNU");
    put_build_id(&sections[NOTE], PROGRAM_BUILD_ID);
    put_zeros(&sections[TEXT], TEXT_SIZE);
    put_abbreviations(&sections[ABBREVIATIONS]);
    put_debug_info(&sections[DEBUG_INFO]);
    put_zeros(&sections[STRINGS], 1);
    put_zeros(&sections[SYMBOLS], sizeof(Elf64_Sym));
    for (unsigned i = 0; i < FUNCTION_COUNT; i++)
        put_symbol(sections, functions[i].name, TEXT_START + i * FUNCTION_SIZE, FUNCTION_SIZE);
    put_symbol(sections, "stats", STATS, 64);
    put_symbol(sections, "queue", QUEUE, 16);
}

/* Appends the sections to the file, and their headers to `table`. */
static void lay_out(struct packet *file, struct packet *sections, struct packet *table)
{
    static const struct {
        const char *name;
        uint64_t type, flags, address, link_and_info, entry_size;
    } facts[SECTION_COUNT] = {
        [NOTE] = {".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, NOTE_START, 0, 0},
        [TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, TEXT_START, 0, 0},
        [BSS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, DATA_START, 0, 0},
        [ABBREVIATIONS] = {".debug_abbrev", SHT_PROGBITS, 0, 0, 0, 0},
        [DEBUG_INFO] = {".debug_info", SHT_PROGBITS, 0, 0, 0, 0},
        [SYMBOLS] = {".symtab", SHT_SYMTAB, 0, 0, STRINGS | UINT64_C(1) << 32, sizeof(Elf64_Sym)},
        [STRINGS] = {".strtab", SHT_STRTAB, 0, 0, 0, 0},
    };
    put_zeros(table, sizeof(Elf64_Shdr));
    for (size_t i = NOTE; i < SECTION_COUNT; i++) {
        const struct text *content = &sections[i].bytes;
        put_zeros(file, facts[i].address ? facts[i].address - file->bytes.count : -file->bytes.count % 8);
        put_u32(table, put_name(&sections[STRINGS], facts[i].name));
        put_u32(table, facts[i].type);
        put_list(table, LIST(facts[i].flags, facts[i].address, file->bytes.count,
                             i == BSS ? DATA_SIZE : content->count, facts[i].link_and_info,
                             i == SYMBOLS ? 8 : 4, facts[i].entry_size));
        if (content->count)
            text_add_bytes(&file->bytes, content->items, content->count);
    }
    put_zeros(file, -file->bytes.count % 8);
}

static void put_segment(struct packet *out, uint32_t type, uint32_t flags, uint64_t start, uint64_t size)
{
    put_u32(out, type);
    put_u32(out, flags);
    put_list(out, LIST(start, start, start, flags & PF_W ? 0 : size, size, type == PT_LOAD ? 0x1000 : 4));
}

static void put_headers(struct packet *out, uint64_t section_table)
{
    const uint16_t sizes_and_counts[] = {sizeof(Elf64_Ehdr), sizeof(Elf64_Phdr), SEGMENTS,
                                         sizeof(Elf64_Shdr), SECTION_COUNT,      STRINGS};
    text_add(&out->bytes, ELFMAG);
    put_bytes_of(out, LIST(ELFCLASS64, ELFDATA2LSB, EV_CURRENT));
    put_zeros(out, EI_NIDENT - EI_OSABI);
    put_number(out, ET_DYN, 2);
    put_number(out, EM_X86_64, 2);
    put_u32(out, EV_CURRENT);
    put_list(out, LIST(TEXT_START, sizeof(Elf64_Ehdr), section_table));
    put_u32(out, 0);
    for (size_t i = 0; i < LENGTH(sizes_and_counts); i++)
        put_number(out, sizes_and_counts[i], 2);
    put_segment(out, PT_LOAD, PF_R, 0, NOTE_START + NOTE_SIZE);
    put_segment(out, PT_LOAD, PF_R | PF_X, TEXT_START, TEXT_SIZE);
    put_segment(out, PT_LOAD, PF_R | PF_W, DATA_START, DATA_SIZE);
    put_segment(out, PT_NOTE, PF_R, NOTE_START, NOTE_SIZE);
}

void write_program(const char *path)
{
    struct packet sections[SECTION_COUNT] = {0};
    struct packet file = {0};
    struct packet table = {0};
    fill_sections(sections);
    put_zeros(&file, NOTE_START);
    lay_out(&file, sections, &table);
    size_t size = file.bytes.count;
    file.bytes.count = 0; /* the headers go into the room that was left for them */
    put_headers(&file, size);
    file.bytes.count = size;
    text_add_bytes(&file.bytes, table.bytes.items, table.bytes.count);
    FILE *out = fopen(path, "we");
    gen_require(out && fwrite(file.bytes.items, file.bytes.count, 1, out) == 1 && fclose(out) == 0, path);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        vec_free(&sections[i].bytes);
    vec_free(&file.bytes);
    vec_free(&table.bytes);
}
