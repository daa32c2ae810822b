/* The tree of mappings against an array with a cell for each address. */
#include "ingest/processes/map_tree.h"
#include "support/harness.h"

enum { ADDRESSES = 200, SPACES = 4 };

struct space_pair {
    struct map_tree *tree;
    struct mapping cells[ADDRESSES]; /* id 0: unmapped */
};

static void replace_range(struct space_pair *space, struct mapping mapping)
{
    for (struct mapping old; map_tree_take_overlap(&space->tree, mapping.start, mapping.end, &old);) {
        ck_assert(old.start < mapping.end && old.end > mapping.start && space->cells[old.start].id == old.id);
        memset(&space->cells[old.start], 0, (old.end - old.start) * sizeof old);
    }
    map_tree_insert(&space->tree, &mapping);
    for (uint64_t address = mapping.start; address < mapping.end; address++) {
        ck_assert_uint_eq(space->cells[address].id, 0);
        space->cells[address] = mapping;
    }
}

static uint32_t id_of(const struct mapping *mapping)
{
    return mapping ? mapping->id : 0;
}

static bool agrees(struct space_pair *space)
{
    bool same = true;
    uint32_t below = 0;
    uint32_t above = 0;
    for (uint64_t up = 0, down = ADDRESSES - 1; up < ADDRESSES; up++, down--) {
        below = space->cells[up].id ?: below;
        same &= id_of(map_tree_find(space->tree, up)) == space->cells[up].id &&
                id_of(map_tree_at_or_below(space->tree, up)) == below &&
                id_of(map_tree_above(space->tree, down)) == above;
        above = space->cells[down].id && space->cells[down].start == down ? space->cells[down].id : above;
    }
    return same;
}

TEST_EACH(shared_trees_change_apart_from_each_other, 5)
{
    struct random random = {(uint64_t)_i};
    struct space_pair *spaces = keep(xcalloc(SPACES, sizeof *spaces));
    for (uint32_t step = 1; step <= 600; step++) {
        struct space_pair *space = &spaces[random_below(&random, SPACES)];
        struct space_pair *parent = &spaces[random_below(&random, SPACES)];
        uint64_t start = random_below(&random, ADDRESSES - 8);
        if (parent != space && random_percent(&random, 10)) {
            map_tree_release(space->tree);
            *space = *parent;
            map_tree_share(parent->tree);
        } else {
            replace_range(
                space,
                (struct mapping){.start = start, .end = start + random_between(&random, 1, 8), .id = step});
        }
        for (size_t i = 0; i < SPACES; i++)
            ck_assert_msg(agrees(&spaces[i]), "space %zu differs after step %u", i, step);
    }
    for (size_t i = 0; i < SPACES; i++)
        map_tree_release(spaces[i].tree);
}

TEST(a_million_mappings_in_order_do_not_make_a_list)
{
    struct map_tree *tree = NULL;
    for (uint32_t page = 1; page <= 1000000; page++)
        map_tree_insert(
            &tree,
            &(struct mapping){.start = (uint64_t)page << 12, .end = ((uint64_t)page << 12) + 1, .id = page});
    ck_assert_uint_eq(id_of(map_tree_find(tree, 777777UL << 12)), 777777);
    map_tree_release(tree);
}
