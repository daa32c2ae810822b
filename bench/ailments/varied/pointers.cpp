// scattered_access: g++ -O2
#include <vector>

#include "../work.h"

struct Shape {
    virtual double area() const { return side * side; } // AILING
    double side = 2, rest[6] = {};
};

int main()
{
    enum { COUNT = 2000000 };
    std::vector<Shape> shapes(COUNT);
    std::vector<Shape *> scene;
    uint32_t *order = new_order(COUNT, !CURED);
    for (int i = 0; i < COUNT; i++)
        scene.push_back(&shapes[order[i]]);
    double sum = 0;
    for (int round = 0; round < 60; round++)
        for (const Shape *shape : scene)
            sum += shape->area(); // AILING
    finish(sum, 100);
}
