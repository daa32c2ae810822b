/* Each function touches known fields. It is never run: the tests generate samples at its instructions. */
struct point {
    int x, y;
};

struct path {
    long length;
    struct point *start;
    struct point corners[8];
    struct path *next;
};

struct value {
    unsigned kind : 4;
    unsigned : 4;
    unsigned char is_marked : 1;
    unsigned char : 0;
    unsigned depth : 8;
    union {
        double real;
        long whole;
        char letter;
    } as;
    union {
        struct point *point;
        struct path *path;
    } to;
};

struct tally {
    long misses, hits;
};

__thread struct point last_point;
__thread struct tally tally;

__attribute__((weak)) void consume(void *object)
{
    (void)object;
}

int probe_chain(struct path *path)
{
    return path->next->start->y;
}

int probe_index(struct path *path, long i)
{
    return path->corners[i].y;
}

int probe_stack(int y)
{
    struct point local;
    local.y = y;
    consume(&local);
    return local.x; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn)
}

long probe_thread(void)
{
    return ++tally.hits + last_point.y;
}

double probe_real(struct value *value)
{
    return value->as.real * 3;
}

char probe_letter(struct value *value)
{
    return value->as.letter;
}

void *probe_either(struct value *value)
{
    return value->to.path;
}

unsigned probe_bits(struct value *value)
{
    return value->depth;
}

long probe_number(long *numbers)
{
    return numbers[3];
}

long probe_cast(unsigned long address)
{
    return *(long *)(address ^ 0x5555);
}

int main(void)
{
    return 0;
}
