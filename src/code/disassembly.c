#include "code/disassembly.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <elf.h>

enum { ARM_LENGTH = 4, X86_WAIT = 0x9b };

bool can_disassemble(unsigned machine)
{
    return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

static ZydisDecoder x86_decoder(unsigned machine)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, machine == EM_386 ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
                     machine == EM_386 ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
    return decoder;
}

/* Assemblers and objdump take `fwait` and the x87 instruction after it as one, such as fstsw. */
static size_t leading_wait(struct span bytes)
{
    return bytes.length > 2 && (uint8_t)bytes.text[0] == X86_WAIT && ((uint8_t)bytes.text[1] & 0xf8) == 0xd8;
}

size_t instruction_length(unsigned machine, struct span bytes)
{
    if (machine == EM_AARCH64)
        return MIN(bytes.length, ARM_LENGTH);
    ZydisDecoder decoder = x86_decoder(machine);
    ZydisDecodedInstruction decoded;
    size_t wait = leading_wait(bytes);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes.text + wait, bytes.length - wait,
                                                      &decoded))
               ? wait + decoded.length
               : 1;
}

static const char *integer_suffix(unsigned bits)
{
    return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : "q";
}

static const char *x87_suffix(const char *mnemonic, const ZydisDecodedOperand *memory)
{
    if (starts_with(mnemonic, "fi"))
        return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
    return memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32   ? "s"
           : memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ? "l"
           : memory->element_type == ZYDIS_ELEMENT_TYPE_FLOAT80 ? "t"
                                                                : "";
}

/*
 * The size of a memory operand, as assemblers take it; or NULL where Zydis has it right. Zydis tells it only
 * where two operands differ in size, so it writes "vmovssl", and "idiv" for both idivl and idivq.
 */
static const char *size_suffix(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                               const char *line)
{
    const char *mnemonic = ZydisMnemonicGetString(decoded->mnemonic);
    const ZydisDecodedOperand *memory = NULL;
    for (size_t i = 0; i < decoded->operand_count_visible; i++)
        memory = operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY ? &operands[i] : memory;
    if (!memory)
        return NULL;
    if (decoded->meta.category == ZYDIS_CATEGORY_X87_ALU)
        return x87_suffix(mnemonic, memory);
    if (strstr(mnemonic, "si2s") ||
        (decoded->operand_count_visible == 1 && has_word("inc dec neg not mul imul div idiv nop", mnemonic)))
        return integer_suffix(memory->size);
    bool has_size_in_name = starts_with(mnemonic, "kmov") || decoded->mnemonic == ZYDIS_MNEMONIC_MOVSXD;
    return has_size_in_name || (strstr(line, "mm") && !strstr(mnemonic, "cvt")) ? "" : NULL;
}

static void add_with_suffix(struct text *text, const char *line, const char *mnemonic, const char *suffix)
{
    const char *found = suffix ? strstr(line, mnemonic) : NULL;
    if (found)
        text_format(text, "%.*s%s%s%s", (int)(found - line), line, mnemonic, suffix,
                    found + strcspn(found, " "));
    else
        text_add(text, line);
}

static void format_x86(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                       uint64_t address, struct text *text)
{
    static const ZydisFormatterProperty unpadded[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    ZydisFormatter formatter;
    char line[256] = "";
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    for (size_t i = 0; i < LENGTH(unpadded); i++)
        ZydisFormatterSetProperty(&formatter, unpadded[i], (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    /* A long nop has a register that means nothing. */
    ZydisDecodedInstruction shown = *decoded;
    if (shown.mnemonic == ZYDIS_MNEMONIC_NOP)
        shown.operand_count_visible = MIN(shown.operand_count_visible, 1);
    ZydisFormatterFormatInstruction(&formatter, &shown, operands, shown.operand_count_visible, line,
                                    sizeof line, address, NULL);
    add_with_suffix(text, line, ZydisMnemonicGetString(shown.mnemonic), size_suffix(&shown, operands, line));
}

static struct disassembled disassemble_x86(unsigned machine, struct span bytes, uint64_t address,
                                           struct text *text)
{
    static const uint8_t transfers[ZYDIS_CATEGORY_MAX_VALUE + 1] = {[ZYDIS_CATEGORY_COND_BR] = TRANSFER_JUMP,
                                                                    [ZYDIS_CATEGORY_UNCOND_BR] =
                                                                        TRANSFER_JUMP,
                                                                    [ZYDIS_CATEGORY_CALL] = TRANSFER_CALL,
                                                                    [ZYDIS_CATEGORY_RET] = TRANSFER_RETURN};
    ZydisDecoder decoder = x86_decoder(machine);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    size_t wait = leading_wait(bytes);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes.text + wait, bytes.length - wait, &decoded, operands))) {
        if (text)
            text_format(text, ".byte 0x%02x", (uint8_t)*bytes.text);
        return (struct disassembled){.length = 1};
    }
    struct disassembled result = {wait + decoded.length, transfers[decoded.meta.category],
                                  .has_target = false};
    result.always_leaves = result.transfer == TRANSFER_RETURN || decoded.mnemonic == ZYDIS_MNEMONIC_JMP;
    result.has_target = result.transfer && decoded.operand_count_visible &&
                        operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands->imm.is_relative;
    result.target = result.has_target ? address + result.length + operands->imm.value.u : 0;
    if (text) {
        text_add(text, wait ? "fwait; " : "");
        format_x86(&decoded, operands, address + wait, text);
    }
    return result;
}

static struct disassembled describe_arm(const cs_insn *decoded)
{
    const cs_arm64 *detail = &decoded->detail->arm64;
    const cs_arm64_op *last = detail->op_count ? &detail->operands[detail->op_count - 1] : NULL;
    struct disassembled result = {.length = ARM_LENGTH};
    if (decoded->id == ARM64_INS_BL || decoded->id == ARM64_INS_BLR)
        result.transfer = TRANSFER_CALL;
    else if (decoded->id == ARM64_INS_RET)
        result.transfer = TRANSFER_RETURN;
    else if (memchr(decoded->detail->groups, ARM64_GRP_JUMP, decoded->detail->groups_count))
        result.transfer = TRANSFER_JUMP;
    result.always_leaves = result.transfer == TRANSFER_RETURN || decoded->id == ARM64_INS_BR ||
                           strcmp(decoded->mnemonic, "b") == 0;
    result.has_target = result.transfer && last && last->type == ARM64_OP_IMM;
    result.target = result.has_target ? (uint64_t)last->imm : 0;
    return result;
}

/* An instruction that is newer than the library is shown as its word. */
static struct disassembled disassemble_arm(struct disassembler *disassembler, struct span bytes,
                                           uint64_t address, struct text *text)
{
    if (!disassembler->capstone &&
        cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &disassembler->capstone) == CS_ERR_OK)
        cs_option(disassembler->capstone, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *decoded = NULL;
    size_t length = MIN(bytes.length, ARM_LENGTH);
    size_t count =
        cs_disasm(disassembler->capstone, (const uint8_t *)bytes.text, length, address, 1, &decoded);
    struct disassembled result = count ? describe_arm(decoded) : (struct disassembled){.length = length};
    struct cursor word = cursor_over(bytes.text, length, false);
    if (text && count)
        text_format(text, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    else if (text)
        text_format(text, ".inst 0x%08x", cursor_u32(&word));
    cs_free(decoded, count);
    return result;
}

struct disassembled disassemble(struct disassembler *disassembler, struct span bytes, uint64_t address,
                                struct text *text)
{
    return disassembler->machine == EM_AARCH64 ? disassemble_arm(disassembler, bytes, address, text)
                                               : disassemble_x86(disassembler->machine, bytes, address, text);
}

void disassembler_free(struct disassembler *disassembler)
{
    if (disassembler->capstone)
        cs_close(&disassembler->capstone);
}
