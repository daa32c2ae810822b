/* Writes Thrift's compact protocol, in which Parquet keeps its metadata. */
#pragma once

#include "base/text.h"

enum thrift_type { THRIFT_I32 = 5, THRIFT_I64 = 6, THRIFT_BINARY = 8, THRIFT_LIST = 9, THRIFT_STRUCT = 12 };

/* In place of a field's id: the value is an item of a list, or the outermost struct. */
enum { THRIFT_ITEM = 0 };

enum { THRIFT_MAX_DEPTH = 8 };

/* Starts as zeros, bar `out`. */
struct thrift {
    struct text *out;
    int last_ids[THRIFT_MAX_DEPTH]; /* of each open struct, since a field's id is written as a step */
    size_t depth;
};

/* The ids in a struct ascend, in steps of at most 15. */
void thrift_i32(struct thrift *thrift, int id, int32_t value);
void thrift_i64(struct thrift *thrift, int id, int64_t value);
void thrift_binary(struct thrift *thrift, int id, const void *bytes, size_t size);
void thrift_string(struct thrift *thrift, int id, const char *text);
/* `count` items follow. */
void thrift_list(struct thrift *thrift, int id, enum thrift_type type, size_t count);
void thrift_begin_struct(struct thrift *thrift, int id);
void thrift_end_struct(struct thrift *thrift);
