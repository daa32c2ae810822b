// sparse_struct: clang++ -O2
#include "../work.h"

#include <string>
#include <vector>

struct Entity {
    float health = 1;
#if !CURED
    std::string name, model;
    double transform[8] = {};
#endif
    bool is_alive = true;
};

static APART long heal(std::vector<Entity> &entities)
{
    long alive = 0;
    for (Entity &entity : entities) {
        alive += entity.is_alive; // AILING
        entity.health += 0.5F;    // AILING
    }
    return alive;
}

int main()
{
    std::vector<Entity> entities(600000);
    long sum = 0;
    for (int frame = 0; frame < 400; frame++)
        sum += heal(entities);
    finish(double(sum), 500);
}
