#include "symbols/line_program.h"

#include <dwarf.h>

struct line_header {
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    const uint8_t *operand_counts; /* from opcode 1 on */
};

struct line_machine {
    struct line_header header;
    struct cursor code;
    struct line_range row, previous; /* `end` is set when the next row is known */
    bool in_sequence, is_discarded;
    void (*visit)(void *context, const struct line_range *range);
    void *context;
};

static const struct line_range first_row = {.file = 1, .line = 1};

/* Leaves the unit's instructions in `code`. */
static bool read_header(struct cursor section, struct line_header *header, struct cursor *code)
{
    uint64_t length = cursor_u32(&section);
    bool is_wide = length == UINT32_MAX;
    *code = cursor_part(&section, is_wide ? cursor_u64(&section) : length);
    uint16_t version = cursor_u16(code);
    cursor_take(code, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    struct cursor fields = cursor_part(code, is_wide ? cursor_u64(code) : cursor_u32(code));
    header->instruction_size = cursor_u8(&fields);
    cursor_take(&fields, version >= 4 ? 2 : 1); /* operations to an instruction, and default_is_stmt */
    header->line_base = (int8_t)cursor_u8(&fields);
    header->line_range = cursor_u8(&fields);
    header->opcode_base = cursor_u8(&fields);
    header->operand_counts = cursor_take(&fields, (size_t)header->opcode_base - 1);
    return version >= 2 && version <= 5 && !fields.overrun && header->line_range;
}

static void add_row(struct line_machine *machine)
{
    machine->previous.end = machine->row.start;
    if (!machine->in_sequence)
        machine->is_discarded = machine->row.start <= 1 || machine->row.start >= UINT64_MAX - 1;
    else if (!machine->is_discarded && machine->previous.start < machine->previous.end)
        machine->visit(machine->context, &machine->previous);
    machine->previous = machine->row;
    machine->in_sequence = true;
}

static void run_extended(struct line_machine *machine)
{
    struct cursor operands = cursor_part(&machine->code, cursor_leb128(&machine->code, false));
    uint8_t opcode = cursor_u8(&operands);
    if (opcode == DW_LNE_set_address) {
        machine->row.start = cursor_left(&operands) == 4 ? cursor_u32(&operands) : cursor_u64(&operands);
    } else if (opcode == DW_LNE_end_sequence) {
        add_row(machine);
        machine->row = first_row;
        machine->in_sequence = false;
    }
}

static void run_standard(struct line_machine *machine, uint8_t opcode)
{
    const struct line_header *header = &machine->header;
    struct line_range *row = &machine->row;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        row->start += cursor_leb128(&machine->code, false) * header->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)cursor_leb128(&machine->code, true);
        break;
    case DW_LNS_set_file:
        row->file = cursor_leb128(&machine->code, false);
        break;
    case DW_LNS_const_add_pc:
        row->start += (uint64_t)((255 - header->opcode_base) / header->line_range) * header->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->start += cursor_u16(&machine->code);
        break;
    default:
        for (unsigned left = header->operand_counts[opcode - 1]; left; left--)
            cursor_leb128(&machine->code, false);
    }
}

void run_line_program(struct cursor program, void (*visit)(void *context, const struct line_range *range),
                      void *context)
{
    struct line_machine machine = {.row = first_row, .visit = visit, .context = context};
    const struct line_header *header = &machine.header;
    if (!read_header(program, &machine.header, &machine.code))
        return;
    while (cursor_left(&machine.code) && !machine.code.overrun) {
        uint8_t opcode = cursor_u8(&machine.code);
        if (opcode >= header->opcode_base) {
            int step = opcode - header->opcode_base;
            machine.row.start += (uint64_t)(step / header->line_range) * header->instruction_size;
            machine.row.line += (uint32_t)(header->line_base + step % header->line_range);
            add_row(&machine);
        } else if (opcode) {
            run_standard(&machine, opcode);
        } else {
            run_extended(&machine);
        }
    }
}
