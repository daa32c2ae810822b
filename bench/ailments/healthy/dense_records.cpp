// A pass over large structs that uses all of each: g++ -O2
#include "../work.h"

#include <vector>

struct Body {
    double x, y, z, dx, dy, dz, mass, charge, heat, spin;
};

int main()
{
    std::vector<Body> bodies(1000000, Body{1, 2, 3, 4, 5, 6, 7, 8, 9, 1});
    for (int round = 0; round < 200; round++)
        for (Body &b : bodies) {
            b.x += b.dx * b.mass;
            b.y += b.dy * b.charge;
            b.z += b.dz * b.spin;
            b.heat += b.x;
        }
    finish(bodies[9].heat, 0);
}
