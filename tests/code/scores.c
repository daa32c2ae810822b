/* Real recordings of programs that print their own layout. */
#include "probes.h"

#include <stdio.h>
#include <unistd.h>

enum { FEWEST_SAMPLES = 200 };

/* Which instructions fault depends on a timer, so the least shares lie well under the usual ones. */
static const struct {
    const char *compiler, *source;
    double least_right;
    bool is_extra; /* it runs with THOROUGH=1 */
} builds[] = {
    {"gcc -O2 -gdwarf-5", "shop.c", 90, false},
    {"gcc -O0 -gdwarf-4", "shop.c", 90, true},
    {"clang -O3 -gdwarf-4", "shop.c", 90, true},
    {"gcc -O3 -gdwarf-4", "interpreter.c", 85, false},
    {"clang -O0 -gdwarf-5", "interpreter.c", 90, false},
    {"clang -O1 -gdwarf-5", "interpreter.c", 90, true},
    {"g++ -std=c++17 -O2 -gdwarf-5", "bank.cpp", 80, true},
    {"clang++ -std=c++17 -O2 -gdwarf-4", "bank.cpp", 80, false},
    {"g++ -std=c++17 -O0 -gdwarf-4", "scene.cpp", 80, false},
    {"clang++ -std=c++17 -O2 -gdwarf-5", "scene.cpp", 80, true},
    {"rustc -O", "fleet.rs", 70, false},
};

TEST_EACH(most_heap_accesses_get_the_right_field_and_hardly_any_a_wrong_one, LENGTH(builds))
{
    if (builds[_i].is_extra && !getenv("THOROUGH"))
        skip("THOROUGH=1 runs it");
    need_program("python3");
    if (starts_with(builds[_i].compiler, "rustc"))
        need_rust();
    compile("gcc -O2 -fno-builtin -shared -fPIC", probe_source("restless_heap.c"));
    must(run("mv", "app", "heap.so"));
    compile(builds[_i].compiler, probe_source(builds[_i].source));
    record("-e page-faults:u -c 1 -d", "env LD_PRELOAD=./heap.so ./app >layout");
    import("-q");
    const char *score =
        must(run("python3", source_file("tests/code/score.py"), "layout", "perf.db", "--verbose"));
    char *rest;
    long samples = strtol(score, &rest, 10);
    double right = strtod(rest, &rest);
    double wrong = strtod(rest, &rest);
    printf("# %s, %s: %ld samples, %.2f%% right, %.2f%% wrong\n", builds[_i].source, builds[_i].compiler,
           samples, right, wrong);
    ck_assert_msg(samples >= FEWEST_SAMPLES && right >= builds[_i].least_right && wrong < 1, "%s", score);
}
