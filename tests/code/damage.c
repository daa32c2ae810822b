/* Damage to a binary may cost its names, and nothing else. */
#include "probes.h"

enum { TRIES = 4, MOST_FLIPS = 12 };

static const char *const sections[] = {".text",      ".debug_info", ".debug_abbrev", ".debug_loclists",
                                       ".debug_str", ".rela.dyn",   ".dynsym"};

static void flip_bytes(const char *section, struct random *random)
{
    size_t size;
    const char *intact = read_file("intact", &size);
    char *bytes = memcpy(keep(xcalloc(size, 1)), intact, size);
    char *rest =
        keep(xstrdup(must(shell("objdump -h intact | awk '$2 == \"%s\" { print $3, $6 }'", section))));
    uint64_t length = strtoull(rest, &rest, 16);
    uint64_t start = strtoull(rest, &rest, 16);
    ck_assert_msg(length, "there is no %s", section);
    for (uint32_t left = random_between(random, 1, MOST_FLIPS); left; left--)
        bytes[start + random_below(random, length)] = (char)random_below(random, 256);
    write_file("app", bytes, size);
}

TEST_EACH(flipped_bytes_cost_only_names, LENGTH(sections))
{
    static const char *const query = "SELECT ip, addr, latency FROM mem_samples ORDER BY time";
    struct random random = {(uint64_t)_i};
    compile("gcc -O2 -gdwarf-5 -shared -fPIC", probe_source("probes.c"));
    sample_probes(true, NULL);
    import("--strict");
    const char *samples = sql("%s", query);
    must(run("cp", "app", "intact"));
    for (int i = 0; i < (getenv("THOROUGH") ? 10 * TRIES : TRIES); i++) {
        flip_bytes(sections[_i], &random);
        must(shell("rm perf.db && perfdb import --strict && perfdb layout && perfdb mem --by data_member"));
        assert_sql(query, samples);
        ck_assert_int_le(perfdb("layout", "path").status, 1);
        ck_assert_int_le(perfdb("layout", "value").status, 1);
    }
}
