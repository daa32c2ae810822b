/* The library that the generated fleet "runs". It is never called: only its symbols and debug information
 * count. */
#include <stdint.h>

struct session {
    uint64_t owner, requests[7];
};

struct session sessions[4096];
uint64_t lookup_table[512];

static inline __attribute__((always_inline)) uint64_t mix(uint64_t value)
{
    value ^= lookup_table[value % 512];
    return value * 0x9e3779b97f4a7c15 ^ lookup_table[value >> 55];
}

#define FUNCTION(name, salt)                                                                                 \
    uint64_t name(uint64_t value);                                                                           \
    uint64_t name(uint64_t value)                                                                            \
    {                                                                                                        \
        return mix(mix(value + (salt)) + sessions[value % 4096].owner++);                                    \
    }

#ifdef NEW_BUILD /* moves the code that follows, so that only names can match the builds */
FUNCTION(audit_request, 7)
#endif
FUNCTION(find_session, 1)
FUNCTION(parse_request, 2)
FUNCTION(encode_reply, 3)
FUNCTION(write_log, 4)
FUNCTION(spin_wait, 5)
FUNCTION(serve, 6)
