// Touches fields and prints the name that each should get. A child does the touching, so that each faults.
#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

#include "fields.h"

struct Counter {
    long hits, misses;
};
typedef volatile Counter Shared;

struct Stats {
    int version;
    Shared per_thread[8];
    struct {
        char tag;
        double mean;
    } summary;
    union {
        char small;
        Counter large;
    } either;
    struct {
        int unnamed_first, unnamed_second;
    };
};

struct Bits {
    unsigned low : 8, middle : 16, high : 8;
    unsigned long wide : 32, top : 32;
};

struct Empty {
};
struct Left {
    long left;
};
struct Right {
    long right;
    static Counter instances;
};
class Derived : public Empty, public Left, public Right
{
  public:
    long own;
};

Stats stats;
Bits bits;
Derived derived;
Counter Right::instances;
Counter initialised = {1, 2};
Counter grid[3][5][7];
Counter huge[20000000];
long plain;
Holder holder;
namespace outer::inner
{
Counter scoped;
}

extern "C" __attribute__((noinline)) void touch(const volatile void *address)
{
    *static_cast<volatile char *>(const_cast<volatile void *>(address)) = 1;
}

static void expect(const volatile void *address, const char *name)
{
    puts(name);
    if (fork() == 0) {
        touch(address);
        _exit(0);
    }
    wait(nullptr);
}

#define FIELD(path) expect(&(path), #path)

static const char *byte_of(const volatile void *object, int offset)
{
    return static_cast<const char *>(const_cast<const void *>(object)) + offset;
}

static void with_static()
{
    static Counter calls;
    expect(&calls.misses, "with_static()::calls.misses");
}

int main()
{
    FIELD(stats.version);
    expect(byte_of(&stats, 5), "stats"); // padding
    FIELD(stats.per_thread[2].hits);
    expect(byte_of(&stats.per_thread[7].misses, 7), "stats.per_thread[7].misses");
    FIELD(stats.summary.mean);
    expect(&stats.either.large.misses, "stats.either");
    FIELD(stats.unnamed_second);
    expect(byte_of(&bits, 0), "bits.low");
    expect(byte_of(&bits, 2), "bits.middle");
    expect(byte_of(&bits, 3), "bits.high");
    expect(byte_of(&bits, 7), "bits.wide");
    expect(byte_of(&bits, 8), "bits.top");
    FIELD(derived.left);
    FIELD(derived.right);
    FIELD(derived.own);
    FIELD(Right::instances.misses);
    FIELD(initialised.misses);
    FIELD(grid[2][3][4].misses);
    FIELD(huge[19999999].misses);
    FIELD(plain);
    FIELD(outer::inner::scoped.hits);
    FIELD(holder.engines[1].turns);
    with_static();
    for (int i = 0; i < 10; i++)
        touch(new char[50000] + 40000);
}
