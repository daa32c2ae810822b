// true_sharing: g++ -O2
#include "../work.h"

#include <memory>

struct Config {
    long factor = 3;
};
static std::shared_ptr<Config> config(new Config);

static __attribute__((noipa)) long
scaled(std::conditional_t<CURED, const std::shared_ptr<Config> &, std::shared_ptr<Config>> given, long x)
{
    return given->factor * x;
}

static void *work(void *)
{
    long sum = 0;
    for (long i = 0; i < 15000000; i++)
        sum += scaled(config, i); // AILING
    return reinterpret_cast<void *>(sum);
}

int main()
{
    in_two_threads(work, work);
    finish(1, 400);
}
