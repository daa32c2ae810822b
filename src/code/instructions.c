#include "code/instructions.h"

#include <Zydis/Zydis.h>

#include "base/memory.h"

struct decoded {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static uint8_t number_of(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (reg == ZYDIS_REGISTER_RIP)
        return FROM_IP;
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? (uint8_t)(whole - ZYDIS_REGISTER_RAX)
                                                                      : NO_REGISTER;
}

/* A plain move copies anything. */
static enum data_class class_of(const struct decoded *d, const ZydisDecodedOperand *operand)
{
    ZydisInstructionCategory category = d->whole.meta.category;
    bool is_float = operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
                    operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64;
    if (is_float && operand->element_count == 1)
        return DATA_FLOAT;
    return category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_CONVERT ? DATA_INTEGER : DATA_ANY;
}

static void take_memory(const struct decoded *d, const ZydisDecodedOperand *operand,
                        struct instruction *instruction)
{
    const ZydisDecodedOperandMem *mem = &operand->mem;
    uint8_t base = number_of(mem->base);
    uint64_t next = instruction->address + instruction->length;
    bool is_flat = d->whole.address_width == 64;
    instruction->has_memory = is_flat || mem->type == ZYDIS_MEMOP_TYPE_AGEN;
    instruction->memory = (struct memory_operand){
        .displacement = (int64_t)((uint64_t)mem->disp.value + (base == FROM_IP ? next : 0)),
        .base = base,
        .index = number_of(mem->index),
        .scale = mem->scale,
        .is_thread_local = mem->segment == ZYDIS_REGISTER_FS || mem->segment == ZYDIS_REGISTER_GS,
        .has_vector_index = mem->type == ZYDIS_MEMOP_TYPE_VSIB,
        .is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_only_access = is_flat && mem->type != ZYDIS_MEMOP_TYPE_AGEN,
        .size = (uint8_t)MIN(operand->size / 8, UINT8_MAX),
        .class = (uint8_t)class_of(d, operand)};
}

static struct operand operand_at(const struct decoded *d, size_t index, struct instruction *instruction)
{
    const ZydisDecodedOperand *operand = &d->operands[index];
    uint8_t size = (uint8_t)MIN(operand->size / 8, UINT8_MAX);
    if (index >= d->whole.operand_count_visible)
        return (struct operand){0};
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        uint64_t origin = operand->imm.is_relative ? instruction->address + instruction->length : 0;
        instruction->constant = (int64_t)(operand->imm.value.u + origin);
        return (struct operand){OPERAND_CONSTANT, 0, 8};
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return (struct operand){instruction->has_memory ? OPERAND_MEMORY : OPERAND_NONE, 0, size};
    uint8_t reg = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value) : NO_REGISTER;
    return (struct operand){reg < REGISTER_COUNT ? OPERAND_REGISTER : OPERAND_NONE, reg, size};
}

static void take_operands(const struct decoded *d, struct instruction *instruction)
{
    size_t accesses = 0;
    for (const ZydisDecodedOperand *operand = d->operands; operand < d->operands + d->whole.operand_count;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !accesses++)
            take_memory(d, operand, instruction);
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            instruction->changes |= (uint16_t)(1U << number_of(operand->reg.value));
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
            instruction->reads |= (uint16_t)(1U << number_of(operand->reg.value));
            instruction->reads_more |= number_of(operand->reg.value) >= REGISTER_COUNT;
        }
    }
    /* A repeated instruction is at another byte each time. */
    bool repeats =
        d->whole.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    instruction->memory.is_only_access &= accesses == 1 && !repeats;
    instruction->is_resumable = repeats || instruction->memory.has_vector_index;
    instruction->target = operand_at(d, 0, instruction);
    instruction->source = operand_at(d, 1, instruction);
}

static enum operation with_constant(struct instruction *instruction, enum operation operation,
                                    int64_t constant)
{
    instruction->source =
        operation == OP_MULTIPLY ? instruction->target : (struct operand){OPERAND_CONSTANT, 0, 8};
    instruction->constant = constant;
    return operation;
}

/* Spells the many forms of arithmetic as a few. */
static enum operation arithmetic_of(const struct decoded *d, struct instruction *in)
{
    bool is_twice = in->target.kind == OPERAND_REGISTER && in->source.kind == OPERAND_REGISTER &&
                    in->target.reg == in->source.reg;
    bool has_constant = in->source.kind == OPERAND_CONSTANT;
    switch (d->whole.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
        return OP_ADD;
    case ZYDIS_MNEMONIC_SUB:
        return OP_SUBTRACT;
    case ZYDIS_MNEMONIC_INC:
        return with_constant(in, OP_ADD, 1);
    case ZYDIS_MNEMONIC_DEC:
        return with_constant(in, OP_SUBTRACT, 1);
    case ZYDIS_MNEMONIC_NEG:
        return with_constant(in, OP_MULTIPLY, -1);
    case ZYDIS_MNEMONIC_NOT:
        return with_constant(in, OP_INVERT, -1);
    case ZYDIS_MNEMONIC_XOR:
        return is_twice ? with_constant(in, OP_MOVE, 0) : OP_OTHER;
    case ZYDIS_MNEMONIC_SHL:
        return has_constant && (uint64_t)in->constant < 32
                   ? with_constant(in, OP_MULTIPLY, INT64_C(1) << in->constant)
                   : OP_OTHER;
    case ZYDIS_MNEMONIC_IMUL:
        return operand_at(d, 2, in).kind == OPERAND_CONSTANT ? OP_MULTIPLY : OP_OTHER;
    case ZYDIS_MNEMONIC_AND:
        return has_constant ? OP_MASK : OP_OTHER;
    case ZYDIS_MNEMONIC_CDQE:
        in->source = (struct operand){OPERAND_REGISTER, RAX, 4};
        in->target = (struct operand){OPERAND_REGISTER, RAX, 8};
        return OP_MOVE;
    default:
        return OP_OTHER;
    }
}

static enum operation operation_of(const struct decoded *d, struct instruction *instruction)
{
    static const uint8_t by_category[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
        [ZYDIS_CATEGORY_CALL] = OP_CALL,      [ZYDIS_CATEGORY_COND_BR] = OP_BRANCH,
        [ZYDIS_CATEGORY_UNCOND_BR] = OP_JUMP, [ZYDIS_CATEGORY_RET] = OP_RETURN,
        [ZYDIS_CATEGORY_CMOV] = OP_CHOOSE,    [ZYDIS_CATEGORY_NOP] = OP_NOTHING,
        [ZYDIS_CATEGORY_WIDENOP] = OP_NOTHING};
    static const uint8_t by_mnemonic[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
        [ZYDIS_MNEMONIC_MOV] = OP_MOVE,    [ZYDIS_MNEMONIC_MOVSXD] = OP_MOVE,
        [ZYDIS_MNEMONIC_LEA] = OP_ADDRESS, [ZYDIS_MNEMONIC_XCHG] = OP_SWAP,
        [ZYDIS_MNEMONIC_PUSH] = OP_PUSH,   [ZYDIS_MNEMONIC_POP] = OP_POP,
        [ZYDIS_MNEMONIC_LEAVE] = OP_LEAVE, [ZYDIS_MNEMONIC_UD2] = OP_STOP,
        [ZYDIS_MNEMONIC_INT3] = OP_STOP,   [ZYDIS_MNEMONIC_HLT] = OP_STOP};
    uint8_t operation = by_category[d->whole.meta.category] | by_mnemonic[d->whole.mnemonic];
    return operation ? operation : arithmetic_of(d, instruction);
}

static bool computes_long(const struct decoded *d)
{
    const char *name = ZydisMnemonicGetString(d->whole.mnemonic);
    return strstr(name, "div") || strstr(name, "sqrt") || d->whole.meta.category == ZYDIS_CATEGORY_XSAVE ||
           d->whole.meta.category == ZYDIS_CATEGORY_XSAVEOPT;
}

bool decode_instruction(struct span bytes, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder;
    struct decoded d;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!bytes.length ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.text, bytes.length, &d.whole, d.operands)))
        return false;
    *instruction = (struct instruction){.address = address, .length = d.whole.length};
    take_operands(&d, instruction);
    instruction->operation = (uint8_t)operation_of(&d, instruction);
    instruction->memory.is_only_access &= instruction->operation != OP_NOTHING;
    instruction->is_locked = d.whole.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                             (instruction->operation == OP_SWAP && instruction->has_memory);
    instruction->is_prefetch = d.whole.meta.category == ZYDIS_CATEGORY_PREFETCH;
    instruction->computes_long = computes_long(&d);
    instruction->is_compare = d.whole.mnemonic == ZYDIS_MNEMONIC_CMP;
    bool compares = instruction->is_compare || d.whole.mnemonic == ZYDIS_MNEMONIC_TEST;
    instruction->fuses_with_jump = compares && instruction->has_memory && !d.whole.raw.imm[0].size &&
                                   instruction->memory.base != FROM_IP;
    instruction->is_pause = d.whole.mnemonic == ZYDIS_MNEMONIC_PAUSE;
    instruction->is_product = d.whole.mnemonic == ZYDIS_MNEMONIC_IMUL && d.whole.operand_count_visible == 2;
    instruction->reads_more |= !instruction->reads && !instruction->has_memory;
    if (d.whole.mnemonic == ZYDIS_MNEMONIC_MOVZX)
        instruction->most = instruction->source.size == 1 ? UINT8_MAX : UINT16_MAX;
    return true;
}
