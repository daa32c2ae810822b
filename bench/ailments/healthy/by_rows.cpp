// A vector of vectors, walked by rows: clang++ -O2
#include <vector>

#include "../work.h"

int main()
{
    std::vector<std::vector<double>> rows(4000, std::vector<double>(4000, 1));
    for (int round = 0; round < 80; round++)
        for (size_t y = 1; y < rows.size(); y++)
            for (size_t x = 0; x < rows[y].size(); x++)
                rows[y][x] = (rows[y][x] + rows[y - 1][x]) / 2;
    finish(rows[9][9], 0);
}
