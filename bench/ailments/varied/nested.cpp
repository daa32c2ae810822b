// large_stride: g++ -O2
#include <vector>

#include "../work.h"

static APART long total(const std::vector<std::vector<int>> &rows)
{
    long sum = 0;
    for (size_t a = 0; a < rows.size(); a++)
        for (size_t b = 0; b < rows.size(); b++)
            sum += CURED ? rows[a][b] : rows[b][a]; // AILING
    return sum;
}

int main()
{
    std::vector<std::vector<int>> rows(5000, std::vector<int>(5000, 1));
    long sum = 0;
    for (int round = 0; round < 14; round++) {
        rows[round][0]++;
        sum += total(rows);
    }
    finish((double)sum, 100);
}
