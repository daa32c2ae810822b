/* Types that look alike, code that was merged, and languages with rules of their own: a field is right, or
 * NULL. */
#include "probes.h"

#define TWO_STRUCTS "struct user { long id, age; }; struct order { long number, price; };\n"
#define AGE_AND_PRICE                                                                                        \
    "long probe_age(struct user *u) { return u->age; }\nlong probe_price(struct order *o) { return "         \
    "o->price; }\n"
#define HANDLES                                                                                              \
    TWO_STRUCTS "template <class T> struct Handle { long uses; T *target; };\n"                              \
                "extern \"C\" long probe_a(Handle<user> *h) { return h->target->age; }\n"                    \
                "extern \"C\" long probe_b(Handle<order> *h) { return h->target->price + 1; }\n"
#define NESTED                                                                                               \
    TWO_STRUCTS "struct Users { struct Node { Node *next; user *data; }; };\n"                               \
                "struct Orders { struct Node { Node *next; order *data; }; };\n"                             \
                "extern \"C\" long probe_a(Users::Node *n) { return n->data->age; }\n"                       \
                "extern \"C\" long probe_b(Orders::Node *n) { return n->data->price + 1; }\n"
#define FOLDING "-O2 -ffunction-sections -Wl,--icf=all,--build-id -fuse-ld="

static const struct {
    const char *command, *first, *second;
    const char *fields;
} cases[] = {
    /* They differ only two pointers away. */
    {"gcc -O2",
     "struct user { long id, age; }; struct box { struct user *data; }; struct node { struct box *box; };\n"
     "long probe_a(struct node *n) { return n->box->data->age; }",
     "struct order { long number, price; }; struct box { struct order *data; }; struct node { struct box "
     "*box; };\n"
     "long probe_b(struct node *n) { return n->box->data->price; }",
     "box#2.data box.data node.box order.price user.age"},
    {"clang++ -O2 -gsimple-template-names -x c++", HANDLES, "",
     "Handle<order>.target Handle<user>.target order.price user.age"},
    {"clang++ -O2 -fdebug-types-section -x c++", NESTED, "",
     "Orders::Node.data Users::Node.data order.price user.age"},
    {"g++ -O2 -gdwarf-4 -fdebug-types-section -x c++", NESTED, "",
     "Orders::Node.data Users::Node.data order.price user.age"},
    {"gcc -O2",
     "struct link { long id; int mark[0]; int sent; char rest[]; };\nstruct stream { struct link link; long "
     "window; };\n"
     "long probe_a(struct stream *s) { return s->window + s->link.sent; }",
     "", "stream.link.sent stream.window"},
    {"gcc -fno-ipa-icf " FOLDING "lld", TWO_STRUCTS AGE_AND_PRICE, "", "merged_code"},
    {"gcc -fno-ipa-icf " FOLDING "gold", TWO_STRUCTS AGE_AND_PRICE, "", "merged_code"},
    {"clang++ -x c++ " FOLDING "lld", TWO_STRUCTS "extern \"C\" {" AGE_AND_PRICE "}", "", "merged_code"},
    {"gcc " FOLDING "lld",
     TWO_STRUCTS "__attribute__((used)) static long probe_get(struct user *u) { return u->age; }",
     TWO_STRUCTS "__attribute__((used)) static long probe_get(struct order *o) { return o->price; }",
     "merged_code"},
    /* An alias is no other function. */
    {"gcc -O2",
     TWO_STRUCTS "long probe_age(struct user *u) { return u->age; }\n"
                 "extern __typeof__(probe_age) probe_years __attribute__((alias(\"probe_age\")));",
     "", "user.age"},
};

TEST_EACH(a_field_is_of_its_own_type_or_has_no_name, LENGTH(cases))
{
    write_text("first.c", cases[_i].first);
    write_text("second.c", formatted("%s\nint main(void) { return 0; }\n", cases[_i].second));
    compile(formatted("%s first.c", cases[_i].command), "second.c");
    sample_probes(true, NULL);
    import("--strict");
    const char *names = "ifnull(data_member, field_problem)";
    assert_text(
        sql("SELECT group_concat(name, ' ') FROM (SELECT DISTINCT %s AS name FROM mem_samples ORDER BY 1)",
            names),
        cases[_i].fields);
    assert_same_rows(report("data_member, field_problem", "mem --by data_member,field_problem"),
                     sql("SELECT DISTINCT data_member, field_problem FROM mem_samples"));
}

TEST_EACH(a_declared_struct_is_known_only_if_its_name_means_one, 2)
{
    write_text("holder.c", "struct node; struct holder { struct node *node; } holder;\n");
    write_text("other.c", _i ? "struct node { long left, right; } other;" : "");
    write_text("app.c",
               "struct node { long key, value; }; extern struct holder { struct node *node; } holder;\n"
               "long probe_value(void) { return holder.node->value; }\nint main(void) { return 0; }\n");
    compile("gcc -O2 other.c holder.c", "app.c");
    sample_probes(true, NULL);
    import("--strict");
    assert_text(fields_of("probe_value"), _i ? "holder.node" : "holder.node node.value");
}

TEST(a_call_in_go_keeps_no_register)
{
    need_program("go");
    write_text("app.go",
               "package main\nimport \"unsafe\"\ntype User struct{ id, age int }\ntype Order struct{ number, "
               "price int }\n"
               "var pending unsafe.Pointer\nvar years int\n//go:noinline\n"
               "func lookUp() (int, unsafe.Pointer) { return 0, pending }\n//go:noinline\n"
               "func bill(count int, user *User) int {\nyears = user.age + count\n_, found := lookUp()\n"
               "return (*Order)(found).price\n}\nfunc main() { years = bill(1, &User{}) }\n");
    must(shell("GOCACHE=$PWD/cache GOFLAGS= go build -ldflags='-B 0x0102030405060708090a' -o app app.go"));
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    map_code(g, "app", 0);
    char *rest = keep(xstrdup(must(shell("objdump --disassemble=main.bill --no-show-raw-insn app | awk -F: "
                                         "'/0x8\\(%%rbx\\)/ { print $1 }'"))));
    for (uint64_t ip; (ip = strtoull(rest, &rest, 16));)
        gen_sample(g, .pid = PID, .ip = ip, .exact = true, .addr = HEAP,
                   .data_src = pebs_source(.from = FROM_L2));
    gen_close(g);
    import("--strict");
    assert_sql("SELECT data_member FROM mem_samples ORDER BY time", "main.User.age\nNULL");
}

TEST(an_array_of_fortran_has_the_indexes_of_its_source)
{
    write_text("app.f90",
               "module m\ntype cell\nreal(8) :: x, v(2, 3)\nend type\nreal(8) :: grid(-5:4, 3, 2)\n"
               "type(cell) :: cells(4, 0:1)\nend module\nprogram app\nuse m\ngrid = 1\nend program\n");
    compile("gfortran", "app.f90");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .variable = "__m_MOD_grid", .offset = UINT64_C(8) * (2 + 10 * 1 + 30 * 1), .count = 1);
    add_touches(g, .variable = "__m_MOD_cells", .offset = 56 * (2 + 4 * 1) + 8 + 8 * (1 + 2 * 2), .count = 1);
    gen_close(g);
    import("--strict");
    const char *expected = "__m_MOD_grid[-3][2][2]\n__m_MOD_cells[3][1].v[2][3]";
    assert_sql("SELECT data_member FROM mem_samples ORDER BY time", expected);
    assert_text(sorted_lines(report("data_member", "mem --by data_member")), sorted_lines(expected));
}

static const struct {
    const char *compiler, *source, *rows;
} layouts[] = {
    {"clang++ -fno-standalone-debug", "#include <string>\nstruct T { long a; std::string name; long b; };",
     "a|0|8\nname|8|32\nb|40|8"},
    {"clang++",
     "struct Base { virtual ~Base(); long x; }; struct T : Base { long a; }; T *make() { return new T; } "
     "Base::~Base() {}",
     "_vptr|0|8\nx|8|8\na|16|8"},
    {"g++", "#include <stdexcept>\nstruct T : std::runtime_error { T() : runtime_error(\"\") {} long a; } t;",
     "(base)|0|16\na|16|8"},
    {"g++", "struct T { long a; void (T::*action)(); decltype(nullptr) none; char b; };",
     "a|0|8\naction|8|16\nnone|24|8\nb|32|1\nNULL|33|7"},
    {"g++", "struct V { long x, y; }; struct T : virtual V { long a; } t;",
     "_vptr|0|8\na|8|8\n(virtual base)|16|16"},
    {"clang++", "struct V { long x, y; }; struct M : virtual V { long m; }; struct T : M { long a; } t;",
     "_vptr|0|8\nm|8|8\na|16|8\n(virtual base)|24|16"},
    {"g++", "struct tag { long a; }; typedef tag other; typedef other T;", "a|0|8"},
};

TEST_EACH(a_hole_is_shown_only_where_there_is_one, LENGTH(layouts))
{
    write_text("app.cpp", formatted("%s\nextern \"C\" long probe_a(T *t) { return t->a; }\nint main() {}\n",
                                    layouts[_i].source));
    compile(formatted("%s -O2", layouts[_i].compiler), "app.cpp");
    sample_probes(true, NULL);
    import("--strict");
    assert_text(report("member, type_offset, size", "layout T"), layouts[_i].rows);
}

TEST(a_sample_that_fits_several_members_of_a_union_counts_for_the_union)
{
    compile_text(
        "struct timer { long id; union { long interval, deadline; } when; union { int a, b; }; } timer;\n"
        "long probe_when(struct timer *t) { return t->when.deadline; }");
    struct gen *g = start_recording("perf.data", NULL);
    add_touches(g, .function = "probe_when", .count = 2);
    add_touches(g, .variable = "timer", .offset = 8, .count = 1);
    add_touches(g, .variable = "timer", .offset = 16, .count = 1);
    gen_close(g);
    import("--strict");
    assert_sql("SELECT DISTINCT data_member FROM mem_samples ORDER BY 1", "timer.a|b\ntimer.when");
    assert_text(report("member, samples", "layout timer"),
                "id|0\nwhen|3\nwhen.interval|NULL\nwhen.deadline|NULL\na|b|1\na|NULL\nb|NULL\nNULL|NULL");
}
