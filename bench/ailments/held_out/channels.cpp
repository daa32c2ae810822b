// set_conflict: clang++ -O2
#include "../work.h"

#include <vector>

static APART float mix(const std::vector<float> &samples, size_t channels, size_t length, size_t pitch)
{
    float peak = 0;
    for (size_t at = 0; at < length; at++) {
        float sum = 0;
        for (size_t channel = 0; channel < channels; channel++)
            sum += samples[channel * pitch + at]; // AILING
        peak += sum;
    }
    return peak;
}

int main(int count, char **)
{
    size_t channels = 63 + size_t(count), length = 2047 + size_t(count), pitch = length + (CURED ? 16 : 0);
    std::vector<float> samples(channels * pitch, 1);
    double sum = 0;
    for (int round = 0; round < 9000; round++, samples[0]++)
        sum += mix(samples, channels, length, pitch);
    finish(sum, 200);
}
