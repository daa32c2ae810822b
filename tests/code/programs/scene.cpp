// A game's scene: virtual calls, base classes, a tree of owners, and particles in a vector.
#include <memory>
#include <random>
#include <vector>

#include "layout.h"

namespace game {

struct Vector {
    float x = 0, y = 0;
};

struct Entity {
    Vector position;
    int health = 100;
    virtual ~Entity() = default;
    virtual void update(float seconds) = 0;
};

struct Walker : Entity {
    Vector speed{1, 2};
    long steps = 0;
    void update(float seconds) override
    {
        position.x += speed.x * seconds;
        steps++;
    }
};

struct Turret : Entity {
    Entity *target = nullptr;
    double angle = 0;
    void update(float seconds) override
    {
        angle += seconds * (target->position.y - position.y);
        target->health--;
    }
};

struct Particle {
    Vector position, speed;
    float life = 1;
};

struct Cell {
    std::unique_ptr<Cell> children[2];
    float split = 0;
    int hits = 0;
};

std::unique_ptr<Cell> divide(int depth, float middle, float width)
{
    auto cell = std::make_unique<Cell>();
    OBJECT(game::Cell, cell.get());
    cell->split = middle;
    if (depth) {
        cell->children[0] = divide(depth - 1, middle - width, width / 2);
        cell->children[1] = divide(depth - 1, middle + width, width / 2);
    }
    return cell;
}

void hit(Cell *cell, float x)
{
    for (; cell; cell = cell->children[x > cell->split].get())
        cell->hits++;
}

void move(std::vector<Particle> &particles, float seconds)
{
    for (size_t i = 0; i < particles.size(); i++) {
        particles[i].position.y += particles[i].speed.y * seconds;
        particles[i].life -= seconds;
    }
}

} // namespace game

using namespace game;

#define ENTITY_FIELDS(type) (printf("field " #type " 0 8 _vptr\ninner " #type " 8 game::Vector\n"), FIELD(type, position.x), FIELD(type, position.y), FIELD(type, health))

static void print_fields()
{
    ENTITY_FIELDS(game::Entity), ENTITY_FIELDS(game::Walker), ENTITY_FIELDS(game::Turret);
    printf("inner game::Walker 0 game::Entity\ninner game::Turret 0 game::Entity\n");
    FIELD(game::Walker, speed.x), FIELD(game::Walker, speed.y), FIELD(game::Walker, steps);
    FIELD(game::Turret, target), FIELD(game::Turret, angle), FIELD(game::Vector, x), FIELD(game::Vector, y);
    FIELD(game::Particle, position.x), FIELD(game::Particle, position.y), FIELD(game::Particle, life);
    FIELD(game::Particle, speed.x), FIELD(game::Particle, speed.y);
    printf("inner game::Particle 0 game::Vector\ninner game::Particle 8 game::Vector\n");
    FIELD(game::Cell, children), FIELD(game::Cell, split), FIELD(game::Cell, hits);
}

int main()
{
    std::mt19937 random(2);
    std::vector<std::unique_ptr<Entity>> entities;
    entities.reserve(16000);
    for (int i = 0; i < 8000; i++) {
        auto walker = std::make_unique<Walker>();
        auto turret = std::make_unique<Turret>();
        OBJECT(game::Walker, walker.get()), OBJECT(game::Turret, turret.get());
        entities.push_back(std::move(walker));
        turret->target = entities[random() % entities.size()].get();
        entities.push_back(std::move(turret));
    }
    std::vector<Particle> particles(40000);
    OBJECTS(game::Particle, particles.data(), particles.size());
    auto root = divide(13, 0, 5000);
    print_fields();
    for (int frame = 0; frame < 100; frame++) {
        for (auto &entity : entities)
            entity->update(0.01F);
        move(particles, 0.01F);
        for (int i = 0; i < 500; i++)
            hit(root.get(), static_cast<float>(random() % 20000) - 10000);
    }
    printf("# %d\n", root->hits);
}
