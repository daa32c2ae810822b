// sparse_struct: clang -O3
#include "../work.h"

struct person {
    int age;
    char rest[CURED ? 0 : 36];
};

static APART long add_ages(const struct person *people, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += people[i].age; // AILING
    return sum;
}

int main(void)
{
    enum { COUNT = 5000000 };
    struct person *people = malloc(COUNT * sizeof *people);
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        people[i].age = i % 90;
    for (int round = 0; round < 200; round++, people[3].age++)
        sum += add_ages(people, COUNT);
    finish((double)sum, 200);
}
