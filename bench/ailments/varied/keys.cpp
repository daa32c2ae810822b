// allocation_churn: g++ -O2
#include <string>

#include "../work.h"

static APART size_t weigh(const std::string &key)
{
    return key.size() + (size_t)key[key.size() / 2];
}

int main()
{
    const std::string prefix = "tenant/region/bucket/", name = "object-with-a-long-name";
    std::string kept;
    size_t sum = 0;
    for (long i = 0; i < 30000000; i++) {
        if (CURED)
            sum += weigh(kept.assign(prefix).append(name).append("/v1"));
        else
            sum += weigh(prefix + name + "/v1"); // AILING
    }
    finish((double)sum, 200);
}
