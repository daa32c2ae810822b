#include <inttypes.h>
#include <jansson.h>

#include "support/harness.h"

#define BAD "\xef\xbf\xbd"

static const char *converted(void (*add)(struct text *, struct span), const char *bytes)
{
    struct text text = {0};
    add(&text, span_of(bytes));
    return keep(text_release(&text));
}

static bool jansson_accepts(const char *text)
{
    json_t *string = json_string(text);
    json_decref(string);
    return string;
}

TEST(each_malformed_sequence_becomes_one_replacement)
{
    assert_text(converted(text_add_repaired, "caf\xc3"), "caf" BAD); /* as the kernel cuts a thread's name */
    assert_text(converted(text_add_repaired, "\xe2\x82z"), BAD "z");
    assert_text(converted(text_add_repaired, "\xc0\xaf"), BAD BAD);                 /* overlong */
    assert_text(converted(text_add_repaired, "\xed\xa0\x80"), BAD BAD BAD);         /* a surrogate */
    assert_text(converted(text_add_repaired, "\xf4\x90\x80\x80"), BAD BAD BAD BAD); /* past U+10FFFF */
}

TEST_EACH(repair_changes_just_what_jansson_refuses, 3)
{
    static const uint8_t edges[] = {'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1,
                                    0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5};
    struct random random = {(uint64_t)_i};
    for (int round = 0; round < 20000; round++) {
        char bytes[7] = {0};
        for (size_t i = random_below(&random, sizeof bytes); i > 0; i--)
            bytes[i - 1] = (char)edges[random_below(&random, sizeof edges)];
        const char *repaired = converted(text_add_repaired, bytes);
        if (!jansson_accepts(repaired) || jansson_accepts(bytes) != same_text(repaired, bytes))
            ck_abort_msg("round %d gave \"%s\"", round, repaired);
    }
}

TEST(control_characters_are_spelled_out)
{
    assert_text(converted(text_add_printable, "\x1b[2J\n\t\x7f \xc2\x9b \xe2\x80\xa8 \xc3\xa9"),
                "\\x1b[2J\\n\\t\\x7f \\u009b \\u2028 \xc3\xa9");
}

TEST(numbers_are_written_as_printf_writes_them)
{
    struct random random = {1};
    for (unsigned round = 0; round < 640; round++) {
        uint64_t number = random_next(&random) >> round % 64;
        char digits[21];
        *write_decimal(digits, number) = '\0';
        assert_text(digits, formatted("%" PRIu64, number));
    }
    assert_text(
        formatted("%s %s %s", with_commas(999).text, with_commas(-1000).text, with_commas(INT64_MIN).text),
        "999 -1,000 -9,223,372,036,854,775,808");
}

TEST(words_are_fitted_to_their_number)
{
    static const char words[] = "# branch{|es} {lies|lie} here";
    assert_text(inflected(1, words).text, "1 branch lies here");
    assert_text(inflected(0, words).text, "0 branches lie here");
    assert_text(inflected(1001, words).text, "1,001 branches lie here");
}

TEST_EACH(a_shell_reads_a_quoted_word_back_as_it_was, 20)
{
    static const char *const pieces[] = {"a",  "7",  " ",    "'",    "\\",       "$",
                                         "\n", "\r", "\033", "\xff", "\xc3\xa9", "\xc2\x85"};
    struct random random = {(uint64_t)_i};
    AUTO_TEXT word = {0};
    AUTO_TEXT quoted = {0};
    for (uint64_t left = random_between(&random, 1, 6); left; left--)
        text_add(&word, pieces[random_below(&random, LENGTH(pieces))]);
    text_add_shell_word(&quoted, text_string(&word));
    ck_assert_ptr_null(strpbrk(text_string(&quoted), "\n\r\033\xff"));
    assert_text(must(shell("printf %%s %s", text_string(&quoted))), text_string(&word));
}
