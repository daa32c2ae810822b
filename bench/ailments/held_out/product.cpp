// large_stride: g++ -O2
#include "../work.h"

#include <vector>

struct Matrix {
    size_t size;
    std::vector<double> cells = std::vector<double>(size * size, 1.5);
    double &at(size_t row, size_t column)
    {
        return cells[row * size + column];
    }
};

static APART void multiply(Matrix &a, Matrix &b, Matrix &c, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t outer = 0; outer < a.size; outer++)
            for (size_t inner = 0; inner < a.size; inner++) {
                size_t j = CURED ? inner : outer, k = CURED ? outer : inner;
                c.at(i, j) += a.at(i, k) * b.at(k, j); // AILING
            }
}

int main(int count, char **)
{
    size_t size = 2999 + size_t(count);
    Matrix a{size}, b{size}, c{size};
    multiply(a, b, c, 40);
    finish(c.at(1, 1), 100);
}
