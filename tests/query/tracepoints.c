/* The fields of tracepoints, and cgroups. */
#include "decode/trace_fields.h"
#include "query/report_rows.h"

#define EVENTS "-e sched:sched_process_exec -e sched:sched_process_exit -e raw_syscalls:sys_enter"

static const char *const outputs[] = {"-o perf.data -- sh -c 'ls >/dev/null'",
                                      "-o - -- sh -c 'ls >/dev/null' > perf.data"};

TEST_EACH(fields_equal_those_of_perf_script, LENGTH(outputs))
{
    need_program("perf");
    if (shell("perf record -q -N --no-bpf-event " EVENTS " %s", outputs[_i]).status != 0)
        skip("perf cannot record tracepoints here");
    import("--strict");
    assert_same_rows(sql("SELECT printf('filename=%%s|pid=%%d old_pid=%%d', fields ->> 'filename', fields "
                         "->> 'pid', fields ->> 'old_pid') "
                         "FROM trace_samples WHERE event LIKE '%%exec'"),
                     must(shell("perf script -i perf.data -F trace | grep -o 'filename=.*' | sed 's/ /|/'")));
    assert_same_rows(sql("SELECT printf('NR|%%d (%%s)', fields ->> 'id', (SELECT group_concat(iif(type = "
                         "'text', substr(value, 3), printf('%%x', value)), ', ') "
                         "FROM json_each(fields, '$.args'))) FROM trace_samples WHERE event LIKE '%%enter'"),
                     must(shell("perf script -i perf.data -F trace | grep -o 'NR [0-9].*' | sed 's/ /|/'")));
    assert_text(report("sum(samples)", "top --where \"fields ->> 'filename' LIKE '%%/ls'\""), "1");
    assert_sql("SELECT count(*) FROM diagnostics WHERE code IN ('skipped_payloads', 'trace_fields_unknown')",
               "0");
}

static const char format[] = "name: probe\nID: 7\nformat:\n"
                             "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                             "\tfield:short small;\toffset:2;\tsize:2;\tsigned:1;\n"
                             "\tfield:__u8 address[4];\toffset:4;\tsize:4;\tsigned:0;\n"
                             "\tfield:void * pointer;\toffset:8;\tsize:8;\tsigned:0;\n"
                             "\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:1;\n"
                             "\tfield:__rel_loc char[] near;\toffset:20;\tsize:4;\tsigned:1;\n\n"
                             "print fmt: \"%d\", __not_known(REC->small)\n";

TEST(each_kind_of_field_is_read_and_one_that_is_cut_off_is_null)
{
    static const char payload[] =
        "\7\0\xfe\xff\x7f\0\0\1\0\0\0\x81\xff\xff\xff\xff\x18\0\4\0\4\0\2\0a\"\xff\0b";
    CLEANUP(trace_layout_free) struct trace_layout layout = {0};
    ck_assert(trace_layout_parse(&layout, format));
    AUTO_TEXT json = {0};
    ck_assert(add_trace_fields(&json, &layout, cursor_over(payload, sizeof payload, false)));
    assert_text(text_string(&json), "{\"small\":-2,\"address\":[127,0,0,1],\"pointer\":"
                                    "\"0xffffffff81000000\",\"path\":\"a\\\"\\uFFFD\",\"near\":\"b\"}");
    json.count = 0;
    ck_assert(!add_trace_fields(&json, &layout, cursor_over(payload, 12, false)));
    assert_text(text_string(&json),
                "{\"small\":-2,\"address\":[127,0,0,1],\"pointer\":null,\"path\":null,\"near\":null}");
}

TEST(a_format_that_is_cut_or_garbled_is_refused_or_read)
{
    struct random random = {1};
    size_t refused = 0;
    for (int round = 0; round < 3000; round++) {
        AUTO_FREE char *damaged = xstrdup(format);
        damaged[random_below(&random, sizeof format - 1)] = "\0\n\t;:[]*(\"'x "[random_below(&random, 13)];
        CLEANUP(trace_layout_free) struct trace_layout layout = {0};
        refused += !trace_layout_parse(&layout, damaged);
    }
    ck_assert_uint_gt(refused, 1500);
}

TEST(the_cgroup_is_that_of_the_process)
{
    need_program("perf");
    if (shell("perf record -q -N --no-bpf-event -o perf.data --all-cgroups -e page-faults:u -c 1 -- true")
            .status != 0)
        skip("perf cannot record cgroups here");
    import("-q");
    const char *path = must(shell("awk -F: '$2 ~ /perf_event/ { own = $3 } $1 == 0 { unified = $3 } END { "
                                  "printf \"%%s\", own ? own : unified }' /proc/self/cgroup"));
    assert_text(report("cgroup, samples", "top --by cgroup --cgroup '%s'", path),
                formatted("%s|%s", path, sql("SELECT count(*) FROM samples")));
    assert_text(report("samples", "top --cgroup /elsewhere"), "");
}

TEST(attributes_odd_names_and_buffers_lose_no_field)
{
    static const char odd[] =
        "name: 9p_write\nID: 7\nformat:\n\tfield:unsigned short "
        "common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
        "\tfield:u16 4addr;\toffset:2;\tsize:2;\tsigned:0;\n"
        "\tfield:char comm[4];\toffset:4;\tsize:4;\tsigned:0;\n"
        "\tfield:const char __attribute__((btf_type_tag(\"user\"))) * buf;\toffset:8;\tsize:8;\tsigned:0;\n"
        "\tfield:__data_loc char[] data;\toffset:16;\tsize:4;\tsigned:0;\n"
        "\tfield:__data_loc char[] text;\toffset:20;\tsize:4;\tsigned:0;\n\n"
        "print fmt: \"%s %s\", __print_hex(__get_dynamic_array(data), 3), __get_str(text)\n";
    static const char payload[] = "\7\0\5\0a\0zz\x10\0\0\0\0\0\0\0\x18\0\3\0\x18\0\3\0x\0y";
    CLEANUP(trace_layout_free) struct trace_layout layout = {0};
    ck_assert(trace_layout_parse(&layout, odd));
    AUTO_TEXT json = {0};
    ck_assert(add_trace_fields(&json, &layout, cursor_over(payload, sizeof payload, false)));
    assert_text(text_string(&json),
                "{\"4addr\":5,\"comm\":\"a\",\"buf\":16,\"data\":[120,0,121],\"text\":\"x\"}");
}
