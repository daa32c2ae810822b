/*
 * Finds the object around the one that a pointer is declared to lead to, where an access falls outside that.
 *
 * A cast that no variable receives leaves no trace in DWARF, as in `container_of(link, struct job,
 * link)->due` or `((struct circle *)shape)->radius`. But the outer struct must hold the inner one, and have a
 * field of just the size of the access at just its place. If one struct does and no other, that is it.
 */
#pragma once

#include "code/variables.h"

/* The same pointer as one into the outer struct; or else as it is. `size` is that of the access. */
struct known_value widen_pointer(const struct function_facts *facts, struct known_value pointer,
                                 uint64_t size);
