/*
 * A function: what DWARF says of its variables, and its instructions. The input is
 *
 *     the frame base's register and offset, the type of the result, and the number of variables;
 *     for each variable its type, the start and length of its range, and the number of operations in its
 *     location, whose top bit says that it stays there; for each operation its code and a number;
 *     and then the instructions.
 *
 * Each is one byte. A number is signed, and 0x80 says that eight bytes follow.
 */
#include "fuzz.h"

#include "code/flow.h"

enum { CODE_START = 0x1000, STATS = 0x2000, QUEUE = 0x2080, MOST_VARIABLES = 16, MOST_OPS = 8 };
enum { TYPE_COUNT = 8, LONG_NUMBER = 0x80, LONGEST_CODE = 1024 };

static struct types types;
static struct symbol_table variables;
static struct program program = {&types, .variables = &variables, .thread_block_size = 64};
static struct type *palette[TYPE_COUNT];

static struct type_member member(const char *name, struct type *type, uint64_t offset)
{
    return (struct type_member){name, type, .offset = offset, .size = type->size, .alignment = {8, 8}};
}

/* kvstore.elf has no pointers, unions or open arrays, so this builds some around its two structs. */
static void add_linked_types(struct type *stats, struct type *queue)
{
    static struct type_member choices[2];
    static struct type_member parts[4];
    static struct type either = {TYPE_UNION,        "either",           .size = 8, .alignment = {8, 8},
                                 .holds_own = true, .members = choices, 2};
    static struct type tail = {TYPE_ARRAY, .alignment = {8, 8}, .is_open_ended = true, .holds_own = true};
    static struct type node = {
        TYPE_STRUCT,       "node",           .size = 32, .alignment = {8, 8}, .is_open_ended = true,
        .holds_own = true, .members = parts, 4};
    tail.element = queue;
    choices[0] = member("stats", pointer_to(&types, stats), 0);
    choices[1] = member("queue", pointer_to(&types, queue), 0);
    parts[0] = member("next", pointer_to(&types, &node), 0);
    parts[1] = member("as", &either, 8);
    parts[2] = member("queue", queue, 16);
    parts[3] = member("tail", &tail, 32);
    struct type *all[TYPE_COUNT] = {
        parts[0].type, choices[0].type, choices[1].type, pointer_to(&types, parts[0].type),
        stats,         queue,           &node,           &either};
    memcpy(palette, all, sizeof all);
}

static void read_program(void)
{
    AUTO_FREE char *path = scratch_path("binaries/kvstore.elf");
    struct elf_file *file = elf_file_open(path);
    REQUIRE(file);
    program.file = file;
    types.index.dwarf = elf_file_dwarf(file);
    symbol_table_add(&variables, (struct symbol){STATS, STATS + 64, .has_size = true}, span_of("stats"));
    symbol_table_add(&variables, (struct symbol){QUEUE, QUEUE + 16, .has_size = true}, span_of("queue"));
    symbol_table_finish(&variables);
    program_read(&program);
    struct type *stats = static_object_at(&program, STATS).type;
    struct type *queue = static_object_at(&program, QUEUE).type;
    REQUIRE(stats && queue);
    add_linked_types(stats, queue);
}

static uint64_t next_number(struct cursor *input)
{
    uint64_t byte = cursor_u8(input);
    return byte == LONG_NUMBER ? cursor_u64(input) : (byte ^ LONG_NUMBER) - LONG_NUMBER;
}

static void read_variable(struct cursor *input, struct function_facts *facts)
{
    struct frame_fact variable = {.type = palette[cursor_u8(input) % TYPE_COUNT]};
    variable.range.start = CODE_START + cursor_u8(input);
    variable.range.end = variable.range.start + next_number(input);
    uint8_t count = cursor_u8(input);
    variable.stays = count >> 7;
    Dwarf_Op ops[MOST_OPS] = {0};
    for (size_t i = 0; i < count % MOST_OPS; i++) {
        ops[i].atom = cursor_u8(input);
        ops[i].number = next_number(input);
    }
    add_location(facts, variable, ops, count % MOST_OPS);
}

static void ask_everywhere(const struct function *function, const struct function_facts *facts)
{
    AUTO_FREE struct access_query *queries = xcalloc(function->code.count, sizeof *queries);
    for (size_t i = 0; i < function->code.count; i++)
        queries[i].address = function->code.items[i].address;
    struct function_effects effects = {0};
    follow_function(&program, function, facts, queries, function->code.count, &effects);
    vec_free(&effects.uses);
    vec_free(&effects.arguments);
    for (size_t i = 0; i < function->code.count; i++) {
        const struct type *type = queries[i].type;
        REQUIRE(!type || function->code.items[i].has_memory);
        REQUIRE(!type || type->is_open_ended || queries[i].offset < type->size);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!program.file)
        read_program();
    struct cursor input = cursor_over(data, size, false);
    CLEANUP(function_free) struct function function = {0};
    CLEANUP(function_facts_free) struct function_facts facts = {.types = &types};
    facts.frame_base = cursor_u8(&input) % (FRAME_ORIGIN + 1);
    facts.frame_base = facts.frame_base == FROM_IP ? NO_REGISTER : facts.frame_base;
    facts.frame_base_offset = (int64_t)next_number(&input);
    facts.result = pointer_value(pointee_at(&types, palette[cursor_u8(&input) % TYPE_COUNT], 0), 0);
    for (int left = cursor_u8(&input) % MOST_VARIABLES; left; left--)
        read_variable(&input, &facts);
    size_t rest = cursor_left(&input);
    function_add_code(&function, (struct span){(const char *)data + size - rest, MIN(rest, LONGEST_CODE)},
                      CODE_START);
    if (function_find_blocks(&function, CODE_START))
        ask_everywhere(&function, &facts);
    return 0;
}
