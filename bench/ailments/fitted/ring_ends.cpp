// false_sharing: clang++ -O2
#include "../work.h"

#include <atomic>

struct alignas(64) Ring {
    std::atomic<long> produced{0};
    alignas(CURED ? 64 : 8) std::atomic<long> consumed{0};
} *ring = new Ring;

int main()
{
    in_two_threads(
        [](void *) -> void * {
            for (int i = 0; i < 25000000; i++)
                ring->produced.fetch_add(1); // AILING
            return nullptr;
        },
        [](void *) -> void * {
            for (int i = 0; i < 25000000; i++)
                ring->consumed.fetch_add(2); // AILING
            return nullptr;
        });
    finish(double(ring->produced + ring->consumed), 500);
}
