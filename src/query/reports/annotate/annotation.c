#include "query/reports/annotate/annotation.h"

#include "code/disassembly.h"
#include "store/function_code.h"

struct annotated *annotated_at(const struct annotation *annotation, uint64_t dso_offset)
{
    uint64_t offset = dso_offset - annotation->function.offset;
    size_t low = 0;
    for (size_t high = offset < annotation->code.bytes.count ? annotation->instructions.count : 0;
         low < high;) {
        size_t middle = (low + high) / 2;
        if (annotation->instructions.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &annotation->instructions.items[low - 1] : NULL;
}

struct known_start {
    uint64_t address;
    const char *name;
};

/* Only functions that the recording has some code of are known. */
static void find_starts(const struct annotation *annotation, struct interner *starts)
{
    const struct tables *tables = annotation->tables;
    vec_each (source, &tables->sources) {
        bool is_near = vec_at(&tables->code, (size_t)(source - tables->sources.items))->binary ==
                       annotation->function.binary;
        if (is_near && source->symbol && source->dso_addr != UNKNOWN && source->symbol_offset != UNKNOWN)
            intern_item(starts, struct known_start, &(uint64_t){source->dso_addr - source->symbol_offset},
                        NULL)
                ->name = name_at(tables, source->symbol);
    }
}

static void list_instructions(struct annotation *annotation)
{
    CLEANUP(disassembler_free) struct disassembler disassembler = {(unsigned)annotation->function.machine, 0};
    CLEANUP(interner_free) struct interner starts = {0};
    const struct function_code *code = &annotation->code;
    AUTO_TEXT text = {0};
    size_t runs = 0;
    uint32_t exits = 0;
    find_starts(annotation, &starts);
    for (size_t at = 0; at < code->bytes.count; text.count = 0) {
        struct disassembled next =
            disassemble(&disassembler, (struct span){code->bytes.items + at, code->bytes.count - at},
                        annotation->function.address + at, &text);
        uint32_t callee = next.has_target ? intern_find(&starts, struct known_start, &next.target) : 0;
        if (callee && interned(&starts, struct known_start, callee)->name)
            text_format(&text, " <%s>", interned(&starts, struct known_start, callee)->name);
        while (runs < code->runs.count && code->runs.items[runs].offset <= at)
            runs++;
        vec_push(&annotation->instructions,
                 (struct annotated){(uint32_t)at, arena_text(&annotation->texts, span_of(text_string(&text))),
                                    known_if(next.has_target, next.target), next.transfer == TRANSFER_JUMP,
                                    .exits_before = exits,
                                    .line = runs ? code->runs.items[runs - 1] : (struct line_run){0},
                                    .member = UNKNOWN});
        at += next.length;
        exits += next.always_leaves && next.target != annotation->function.address + at;
    }
}

static void mark_jump_targets(struct annotation *annotation)
{
    const struct function_row *function = &annotation->function;
    vec_each (instruction, &annotation->instructions) {
        struct annotated *target =
            instruction->target == UNKNOWN
                ? NULL
                : annotated_at(annotation, instruction->target - function->address + function->offset);
        if (target)
            target->is_jump_target = true;
    }
}

struct error *annotate_function(struct annotation *annotation, struct selection *selection, uint32_t function)
{
    struct dataset *dataset = selection->recordings.items->dataset;
    annotation->tables = &dataset->tables;
    annotation->function = dataset->tables.functions.items[function];
    TRY(load_function_code(dataset_source(dataset), function, &annotation->code));
    list_instructions(annotation);
    mark_jump_targets(annotation);
    TRY(annotate_samples(annotation, selection));
    bool has_branches = false;
    chosen_each (event, selection)
        has_branches |= event->branches;
    return has_branches ? annotate_branches(annotation, selection->question) : NULL;
}

void annotation_free(struct annotation *annotation)
{
    function_code_free(&annotation->code);
    vec_free(&annotation->instructions);
    arena_free(&annotation->texts);
}
