#include "code/dialects.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "code/architecture.h"

static struct dialect of_language(int language)
{
    enum { CXX_17 = 0x2a, CXX_20 = 0x2b, C_17 = 0x2c, FORTRAN_18 = 0x2d, NOT_STATED = -1 };
    switch (language) {
    case NOT_STATED: /* as in the units that dwz shares */
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case C_17:
        return (struct dialect){ARGUMENTS, SCRATCH, .places_as_declared = true,
                                .derives_by_first_member = true};
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case CXX_17:
    case CXX_20:
        return (struct dialect){ARGUMENTS, SCRATCH, .has_unique_names = true, .places_as_declared = true};
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
    case FORTRAN_18:
        return (struct dialect){ARGUMENTS, SCRATCH, .is_column_major = true};
    case DW_LANG_Rust:
    case DW_LANG_Ada95:
    case DW_LANG_D:
        return (struct dialect){ARGUMENTS, SCRATCH, .places_as_declared = false};
    case DW_LANG_Go:
        return (struct dialect){ARGUMENTS_OF_GO, ALL_BUT_THE_FRAME, true, .places_as_declared = true,
                                .always_casts_void = true};
    default:
        return (struct dialect){ALL_BUT_THE_FRAME, ALL_BUT_THE_FRAME, .call_changes_frame = true};
    }
}

struct dialect dialect_of(Dwarf_Die *die)
{
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    Dwarf_Attribute attribute;
    if (!dwarf_cu_die(die->cu, &unit, &version, NULL, NULL, NULL, NULL, NULL))
        return of_language(0);
    int language = dwarf_srclang(&unit);
    struct dialect dialect = of_language(language);
    Dwarf_Sword first = 0;
    dwarf_default_lower_bound(language, &first);
    dialect.first_index = first;

    const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    bool is_gcc = producer && starts_with(producer, "GNU ");
    /* gcc keeps values in the scratch registers that it knows a callee to leave alone, and reads no other. */
    if (is_gcc)
        dialect.changed_by_call = RESULTS;
    dialect.may_not_track = is_gcc;
    dialect.declares_externs = is_gcc && !starts_with(producer, "GNU GIMPLE");
    /* Only gcc lists its options, so only there can it be told that an old DWARF is not strict. */
    bool states_more = is_gcc && strstr(producer, " -g") && !strstr(producer, "-gstrict-dwarf");
    dialect.may_omit_alignments = version < 5 && !states_more && language != DW_LANG_Go;
    return dialect;
}
