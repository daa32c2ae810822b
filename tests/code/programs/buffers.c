/* Data that is no field, and casts that no variable receives. It is never run, as probes.c is not. */
#include <stddef.h>

#define AROUND(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

struct matrix {
    long size;
    double **rows;
    unsigned char *marks;
};

struct link {
    struct link *next, *previous;
};

struct job {
    long due;
    int priority;
    struct link link;
};

struct shape {
    int kind;
};

struct circle {
    struct shape shape;
    float weight;
    double radius;
};

struct box {
    struct shape shape;
    float width;
    short corners[4];
};

struct packet {
    long length;
    struct packet *next;
};

#define HEADER                                                                                               \
    struct object *next;                                                                                     \
    char mark

struct object {
    HEADER;
};

struct string {
    HEADER;
    int hash;
};

union any {
    struct object object;
    struct string string;
};

struct slot {
    union {
        struct object *object;
        void *foreign;
        long number;
    } as;
};

int *buckets;

double probe_rows(struct matrix *m, long i, long j)
{
    return m->rows[i][j];
}

int probe_global(long i)
{
    return buckets[i];
}

int probe_walk(struct matrix *m)
{
    int count = 0;
    for (const unsigned char *mark = m->marks; *mark; mark++)
        count += *mark;
    return count;
}

long probe_list(struct link *head)
{
    long latest = 0;
    for (struct job *job = AROUND(head->next, struct job, link); &job->link != head;
         job = AROUND(job->link.next, struct job, link))
        latest += job->due;
    return latest;
}

int probe_neighbour(struct job *job)
{
    return AROUND(job->link.next, struct job, link)->priority;
}

double probe_downcast(struct shape *shape)
{
    return ((struct circle *)shape)->radius;
}

float probe_ambiguous(struct shape *shape)
{
    return ((struct box *)shape)->width;
}

long probe_payload(struct packet *packet, long length)
{
    long sum = 0;
    for (const volatile char *byte = (char *)(packet + 1); length--; byte += *byte)
        sum++;
    return sum;
}

int probe_header(struct slot *slot)
{
    return ((union any *)slot->as.object)->string.hash;
}

int main(void)
{
    return 0;
}
