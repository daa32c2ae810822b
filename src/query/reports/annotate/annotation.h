/* One function's instructions, each with what was measured at it. */
#pragma once

#include "model/function_code.h"
#include "query/engine/grouping.h"
#include "query/reports/annotate/functions.h"
#include "query/reports/branches/branch_sums.h"

enum level_group { AT_L1, AT_LFB, AT_L2, AT_L3, AT_RAM, AT_OTHER, LEVEL_GROUPS };

/* Means over the samples in which a column has a value. */
enum measure_id {
    TAG_TO_RET,
    COMP_TO_RET,
    DC_MISS,
    DC_MISS_LATENCY,
    L1_TLB_MISS,
    OP_MISPREDICTED,
    FETCH_LATENCY,
    IC_MISS,
    MEASURES
};

struct sample_sums {
    sum_t weight, latency, cost;
    uint64_t samples, timed, hitm, levels[LEVEL_GROUPS];
    uint64_t sums[MEASURES], counts[MEASURES];
};

struct annotated {
    uint32_t offset;  /* in the function */
    const char *text; /* the instruction */
    uint64_t target;  /* or UNKNOWN */
    bool is_jump, is_jump_target;
    uint32_t exits_before; /* earlier instructions that always jump or return */
    struct line_run line;
    struct sample_sums sampled;
    uint64_t member, member_samples; /* the word of the field that most samples touched */
    uint64_t type;                   /* the word of that field's type */
    /* From branch stacks. */
    int64_t runs;
    uint64_t mispredicted, predictions;
    struct branch_counts taken;
};

/* All zeros is empty. It must not move. */
struct annotation {
    struct function_row function;
    struct function_code code;
    VEC(struct annotated) instructions;
    struct sample_sums whole;
    uint64_t inexact, astray; /* samples: with an inexact IP; and in the middle of an instruction */
    uint64_t impossible_runs;
    bool has_levels, tells_transfers, has_branches, has_runs;

    const struct tables *tables;
    struct arena texts;
};

/* The selection has one recording, and is narrowed to the function. */
MUST_USE struct error *annotate_function(struct annotation *annotation, struct selection *selection,
                                         uint32_t function);
void annotation_free(struct annotation *annotation);

/* For its parts. The instruction that holds an offset in the binary; or NULL. */
struct annotated *annotated_at(const struct annotation *annotation, uint64_t dso_offset);
MUST_USE struct error *annotate_samples(struct annotation *annotation, struct selection *selection);
MUST_USE struct error *annotate_branches(struct annotation *annotation, const struct question *question);
