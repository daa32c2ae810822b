/* A function with several names is shown by one, and found by each. */
#include "symbols/workshop.h"

TEST_EACH(a_function_is_found_by_any_of_its_names, 2)
{
    need_program("cc");
    write_text("app.c", "int give_back(void) { return 1; }\n"
                        "int release(void) __attribute__((alias(\"give_back\")));\n"
                        "int main(void) { return release(); }\n");
    must(shell("cc -fPIE -pie -Wl,--build-id app.c -o app"));
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CPU_CLOCK);
    map_code(g, "app", APP_BIAS);
    gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "main"));
    for (int i = 0; i < 2; i++)
        gen_sample(g, .pid = PID, .ip = APP_BIAS + address_of("app", "release"));
    gen_close(g);
    import("perf.data");
    const char *name = _i ? "release" : "give_back";
    assert_text(
        must(shell("perfdb top --symbol %s --by pid --format jsonl | grep -o '\"samples\":[0-9]*'", name)),
        "\"samples\":2\n");
    ck_assert_uint_eq(count_of(must(perfdb("stacks", "--callers", name, "--format", "jsonl")), "\n"), 1);
}
