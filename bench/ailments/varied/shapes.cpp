// allocation_churn: clang++ -O2
#include <memory>

#include "../work.h"

struct Event {
    long id, payload[6];
};

static APART long handle(const Event &event)
{
    long x = event.id;
    for (long word : event.payload)
        x = x * 31 + word;
    return x;
}

static APART long dispatch(long id)
{
    if (CURED)
        return handle(Event{id, {id, 2, 3}});
    auto event = std::make_shared<Event>(Event{id, {id, 2, 3}}); // AILING
    return handle(*event);
}

int main()
{
    long sum = 0;
    for (long id = 0; id < 70000000; id++)
        sum += dispatch(id);
    finish((double)sum, 200);
}
