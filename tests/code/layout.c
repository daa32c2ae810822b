/* `layout`: its rows. */
#include "probes.h"

#include <stdio.h>

enum { STRUCTS = 16, NESTABLE = 6, MOST_MEMBERS = 9 };

/* The numbers have two digits, so that a struct sorts after those that it holds. */
static void add_random_struct(struct text *source, uint32_t number, struct random *random)
{
    static const char *const types[] = {"char",   "short",       "int",    "long", "float",
                                        "double", "long double", "void *", "_Bool"};
    text_format(source, "struct s%02u {\n", number);
    for (uint32_t i = 0, count = random_between(random, 1, MOST_MEMBERS); i < count; i++) {
        const char *type = types[random_below(random, LENGTH(types))];
        uint32_t kind = random_below(random, 10);
        if (kind == 0 && number)
            text_format(source, "struct s%02u m%u;\n", random_below(random, MIN(number, NESTABLE)), i);
        else if (kind == 1)
            text_format(source, "%s m%u[%u];\n", type, i, random_between(random, 1, 21));
        else if (kind == 2)
            text_format(source, "_Alignas(32) %s m%u;\n", type, i);
        else if (kind < 6 && number % 4 == 3)
            text_format(source, "unsigned m%u : %u;\n", i, random_between(random, 1, 20));
        else
            text_format(source, "%s m%u;\n", type, i);
    }
    text_format(source, "} %s v%u;\n", number % 8 == 6 ? "__attribute__((packed))" : "", number);
}

static const char *const compilers[] = {"gcc -gdwarf-5", "gcc -gdwarf-4", "clang -gdwarf-5"};

TEST_EACH(offsets_sizes_and_holes_are_those_of_pahole, LENGTH(compilers))
{
    need_program("pahole");
    struct random random = {(uint64_t)_i};
    AUTO_TEXT source = {0};
    for (uint32_t i = 0; i < STRUCTS; i++)
        add_random_struct(&source, i, &random);
    write_text("app.c", formatted("%sint main(void) { return 0; }\n", text_string(&source)));
    compile(compilers[_i], "app.c");
    struct gen *g = start_recording("perf.data", NULL);
    for (uint32_t i = 0; i < STRUCTS; i++)
        add_touches(g, .variable = formatted("v%u", i), .count = 1);
    gen_close(g);
    import("--strict");
    const char *agreement = must(run("python3", source_file("tests/code/against_pahole.py"), "app"));
    assert_contains(agreement, formatted("%d structs", STRUCTS));
    printf("# %s: %s", compilers[_i], agreement);
}

static void import_table(void)
{
    compile_text(
        "struct table { char tag; struct slot { long key; short count; } slots[8]; int used; } table;\n"
        "struct other { long a, b; } other;");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .variable = "table", .offset = 16, .count = 3, .hitm = true);
    add_touches(g, .variable = "table", .offset = 16 + 5 * 16, .count = 3, .thread = 1);
    add_touches(g, .variable = "table", .offset = 136, .count = 2);
    add_touches(g, .variable = "table", .offset = 136, .count = 5, .store = true);
    add_touches(g, .variable = "other", .count = 2);
    gen_close(g);
    import("--strict");
}

TEST(an_array_of_structs_is_rolled_up_into_its_first_element)
{
    import_table();
    assert_text(
        report("type_line, type_offset, size, member, member_type, loads, stores, hitm, threads, cost",
               "layout 'struct table'"),
        "0|0|1|tag|char|0|0|0|0|0\n"
        "0|1|7|NULL|NULL|NULL|NULL|NULL|NULL|NULL\n"
        "0|8|8|slots[*].key|long int|0|0|0|0|0\n"
        "0|16|2|slots[*].count|short int|6|0|3|2|600000\n"
        "0|18|6|NULL|NULL|NULL|NULL|NULL|NULL|NULL\n"
        "2|136|4|used|int|2|5|0|1|200000\n"
        "2|140|4|NULL|NULL|NULL|NULL|NULL|NULL|NULL");
    assert_text(first_row("data_field, samples", "mem --by data_field"), "table.slots[*].count|6");
}

TEST(without_a_type_the_costliest_come_first)
{
    import_table();
    assert_text(report("data_type, type_size, samples, share", "layout"), "table|144|13|0.8\nother|16|2|0.2");
    assert_text(report("data_type", "layout --limit 1"), "table");
    assert_text(report("data_type, samples", "layout --tid %d", PID + 1), "table|3");
    assert_exit(perfdb("layout", "tabel"), 1, "no sample touched a type called 'tabel'");
    assert_exit(perfdb("layout", "--advice"), 2, "--advice needs a TYPE");
}

TEST(two_builds_of_one_type_are_not_added_up)
{
    import_table();
    compile_text("struct other { long b, extra, a; } other;");
    struct gen *g = start_recording("later.data", NULL);
    add_touches(g, .variable = "other", .count = 1);
    gen_close(g);
    import("later.data");
    assert_exit(perfdb("layout", "other", "-r", "all"), 1, "is laid out differently");
    assert_same_rows(report("data_type, type_size", "layout -r all"), "table|144\nother|NULL");
    assert_contains(notes("layout -q -r all"), "the recordings lay out other");
    assert_text(report("member", "layout other"), "b\nextra\na");
}
