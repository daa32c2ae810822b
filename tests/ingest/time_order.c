#include "perfdata/time_order.h"
#include "support/harness.h"

enum { LARGEST_BODY = 3000 };

struct tally {
    struct time_order order;
    uint64_t pushed, popped, time, number, faults;
};

/* A body is its record's number, over and over. */
static void push(struct tally *tally, uint64_t time, size_t size)
{
    uint64_t body[LARGEST_BODY / 8 + 1];
    for (size_t i = 0; i <= size / 8; i++)
        body[i] = tally->pushed;
    tally->pushed++;
    time_order_push(
        &tally->order,
        &(struct timed_record){
            {RECORD_SAMPLE, (uint16_t)size, cursor_over(body, size, HOST_IS_BIG_ENDIAN)}, NULL, time});
}

static void pop_all_due(struct tally *tally, bool draining)
{
    for (struct timed_record next; time_order_pop(&tally->order, draining, &next); tally->popped++) {
        struct cursor *body = &next.record.body;
        tally->faults += cursor_left(body) != next.record.misc;
        uint64_t number = cursor_u64(body);
        while (cursor_left(body) >= 8)
            tally->faults += cursor_u64(body) != number;
        tally->faults += next.time < tally->time || (next.time == tally->time && number < tally->number);
        tally->time = next.time;
        tally->number = number;
    }
}

TEST_EACH(rounds_of_sorted_runs_come_out_whole_and_stably_sorted, 5)
{
    struct random random = {(uint64_t)_i};
    struct tally tally = {0};
    for (uint64_t round = 0; round < 60; round++) {
        for (int cpu = 0; cpu < 6; cpu++) {
            /* A buffer may reach back into the round before. */
            for (uint64_t time = round * 100 + random_below(&random, 150); time < round * 100 + 160;
                 time += random_below(&random, 4)) {
                push(&tally, time, random_between(&random, 8, LARGEST_BODY));
                pop_all_due(&tally, false);
            }
        }
        time_order_end_round(&tally.order);
    }
    ck_assert_uint_gt(tally.popped, tally.pushed / 2);
    pop_all_due(&tally, true);
    ck_assert_uint_eq(tally.popped, tally.pushed);
    ck_assert_uint_eq(tally.faults, 0);
    time_order_free(&tally.order);
}

TEST_EACH(any_order_is_sorted_while_it_fits, 3)
{
    struct random random = {(uint64_t)_i};
    struct tally tally = {0};
    for (int i = 0; i < 20000; i++) {
        push(&tally, random_below(&random, 500), 16);
        pop_all_due(&tally, false);
    }
    pop_all_due(&tally, true);
    ck_assert_uint_eq(tally.popped, 20000);
    ck_assert_uint_eq(tally.faults, 0);
    time_order_free(&tally.order);
}
