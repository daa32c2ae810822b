/*
 * In a very large function gcc gives up tracking variables. DWARF then says that each lies in one register
 * throughout its scope, though the register holds other things most of the time. Such a statement is true
 * only where the variable gets its value, so it is narrowed to there, and the analysis follows the value on.
 */
#pragma once

#include "code/function.h"
#include "code/variables.h"

void narrow_untracked(struct function_facts *facts, const struct function *function);
