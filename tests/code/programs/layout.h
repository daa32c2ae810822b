/*
 * Lets a program tell where its objects and their fields lie, for score.py. It prints these lines:
 *
 *     field TYPE OFFSET SIZE PATH
 *     object TYPE ADDRESS SIZE COUNT
 */
#pragma once

#include <stddef.h>
#include <stdio.h>

#define FIELD_OF(type, name, path)                                                                           \
    printf("field %s %zu %zu %s\n", name, offsetof(type, path), sizeof(((type *)0)->path), #path)
#define FIELD(type, path) FIELD_OF(struct type, #type, path)
#define OBJECTS(type, first, count)                                                                          \
    printf("object %s %zu %zu %zu\n", #type, (size_t)(first), sizeof *(first), (size_t)(count))
#define OBJECT(type, pointer) OBJECTS(type, pointer, 1)
