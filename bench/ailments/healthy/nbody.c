// Large structs, all of whose fields are used: gcc -O2
#include "../work.h"

struct body {
    double place[3], speed[3], force[3], mass, charge, heat;
};

int main(void)
{
    enum { COUNT = 1000000 };
    struct body *bodies = calloc(COUNT, sizeof *bodies);
    for (int round = 0; round < 200; round++)
        for (struct body *b = bodies; b < bodies + COUNT; b++) {
            for (int axis = 0; axis < 3; axis++)
                b->place[axis] += b->speed[axis] += b->force[axis] * b->mass + b->charge;
            b->heat += 1;
        }
    finish(bodies[5].heat, 0);
}
