// set_conflict: g++ -O3
#include <vector>

#include "../work.h"

static APART void blur_down(std::vector<uint32_t> &pixels, size_t side, size_t pitch)
{
    for (size_t x = 0; x < side; x++)
        for (size_t y = 1; y < side; y++)
            pixels[y * pitch + x] = (pixels[y * pitch + x] + pixels[(y - 1) * pitch + x]) / 2; // AILING
}

int main(int count, char **)
{
    size_t side = 1023 + count, pitch = side + (CURED ? 16 : 0);
    std::vector<uint32_t> pixels(side * pitch, 9);
    for (int round = 0; round < 150; round++)
        blur_down(pixels, side, pitch);
    finish(pixels[9], 100);
}
