#include "model/placing.h"

uint64_t place_members(struct member_order *members, uint64_t front, uint64_t alignment, bool takes_most)
{
    uint64_t bit = 8 * front;
    uint64_t end = front;
    vec_each (member, members) {
        uint64_t own = MIN(MAX(takes_most ? member->most_alignment : member->alignment, 1), UINT32_MAX);
        alignment = MAX(alignment, own);
        if (member->role != ROLE_FRONT) {
            /* A bit-field goes right after the one before, unless it would then straddle two of its type. */
            bool fits = member->is_bits && bit % (8 * own) + member->bits <= 8 * own;
            member->first_bit = fits ? bit : rounded_up(bit, 8 * own);
            bit = member->first_bit + member->bits;
        }
        end = MAX(end, (member->first_bit + member->bits + 7) / 8);
    }
    return rounded_up(end, MAX(alignment, 1));
}
