/* An interpreter: tagged unions, a switch, open arrays, a table with open addressing and an intrusive list.
 */
#include <stdint.h>
#include <stdlib.h>

#include "layout.h"

enum kind { NUMBER, VARIABLE, ADD, MULTIPLY, NEGATE, CHOICE };

struct links {
    struct links *previous, *next;
};

struct name {
    uint32_t hash, length;
    char letters[];
};

struct expression {
    unsigned kind : 4, is_marked : 1;
    int depth;
    union {
        double number;
        struct name *variable;
        struct {
            struct expression *left, *right;
        } pair;
    } as;
    struct links all;
    long visits;
};

struct binding {
    struct name *name;
    double value;
    int reads;
};

struct scope {
    struct binding *bindings;
    uint32_t mask;
    struct links expressions;
};

enum { NAMES = 3000, TREES = 200 };

static uint32_t random_state = 7;
static struct name *names[NAMES];

static uint32_t next_random(void)
{
    random_state = random_state * 1664525 + 1013904223;
    return random_state >> 8;
}

static struct binding *binding_of(struct scope *scope, struct name *name)
{
    uint32_t at = name->hash & scope->mask;
    while (scope->bindings[at].name && scope->bindings[at].name != name)
        at = (at + 1) & scope->mask;
    scope->bindings[at].name = name;
    return &scope->bindings[at];
}

static struct name *new_name(uint32_t length)
{
    struct name *name = malloc(sizeof *name + length);
    name->length = length;
    name->hash = next_random();
    for (uint32_t i = 0; i < length; i++)
        name->letters[i] = (char)('a' + next_random() % 26);
    printf("object name %zu %zu 1\n", (size_t)name, sizeof *name + length);
    return name;
}

static struct expression *new_expression(struct scope *scope, int depth)
{
    struct expression *e = calloc(1, sizeof *e);
    OBJECT(expression, e);
    e->kind = (depth ? ADD + next_random() % 4 : next_random() % 2) & 15;
    e->depth = depth;
    e->all.next = scope->expressions.next;
    e->all.previous = &scope->expressions;
    scope->expressions.next->previous = &e->all;
    scope->expressions.next = &e->all;
    if (e->kind == NUMBER) {
        e->as.number = next_random() % 3;
    } else if (e->kind == VARIABLE) {
        e->as.variable = names[next_random() % NAMES];
    } else {
        e->as.pair.left = new_expression(scope, depth - 1);
        e->as.pair.right = new_expression(scope, depth - 1);
    }
    return e;
}

static double evaluate(struct scope *scope, struct expression *e)
{
    e->visits++;
    switch ((enum kind)e->kind) {
    case NUMBER:
        return e->as.number;
    case VARIABLE:
        binding_of(scope, e->as.variable)->reads++;
        return binding_of(scope, e->as.variable)->value + e->as.variable->letters[e->as.variable->length - 1];
    case ADD:
        return evaluate(scope, e->as.pair.left) + evaluate(scope, e->as.pair.right);
    case MULTIPLY:
        return evaluate(scope, e->as.pair.left) * evaluate(scope, e->as.pair.right) / 100;
    case NEGATE:
        return -evaluate(scope, e->as.pair.left);
    default:
        return evaluate(scope, e->as.pair.left->depth % 2 ? e->as.pair.left : e->as.pair.right);
    }
}

static long sweep(struct scope *scope)
{
    long unused = 0;
    for (struct links *at = scope->expressions.next; at != &scope->expressions; at = at->next) {
        struct expression *e = (struct expression *)(void *)((char *)at - offsetof(struct expression, all));
        e->is_marked = e->visits != 0;
        unused += !e->is_marked;
    }
    for (uint32_t i = 0; i <= scope->mask; i++)
        scope->bindings[i].value += scope->bindings[i].reads;
    return unused;
}

static void print_fields(void)
{
    FIELD(name, hash), FIELD(name, length);
    printf("field name %zu 64 letters\n", offsetof(struct name, letters));
    printf("field expression 0 1 kind\nfield expression 0 1 is_marked\n");
    FIELD(expression, depth), FIELD(expression, as), FIELD(expression, as.number),
        FIELD(expression, as.variable);
    FIELD(expression, as.pair.left), FIELD(expression, as.pair.right), FIELD(expression, visits);
    FIELD(expression, all.previous), FIELD(expression, all.next), FIELD(links, previous), FIELD(links, next);
    printf("inner expression %zu links\ninner scope %zu links\n", offsetof(struct expression, all),
           offsetof(struct scope, expressions));
    FIELD(binding, name), FIELD(binding, value), FIELD(binding, reads);
    FIELD(scope, bindings), FIELD(scope, mask), FIELD(scope, expressions.previous),
        FIELD(scope, expressions.next);
}

int main(void)
{
    static struct expression *trees[TREES];
    struct scope *scope = malloc(sizeof *scope);
    scope->mask = 8191;
    scope->bindings = calloc(scope->mask + 1, sizeof *scope->bindings);
    scope->expressions.previous = scope->expressions.next = &scope->expressions;
    print_fields();
    OBJECT(scope, scope);
    OBJECTS(binding, scope->bindings, scope->mask + 1);
    for (int i = 0; i < NAMES; i++)
        names[i] = new_name(3 + next_random() % 40);
    for (int i = 0; i < TREES; i++)
        trees[i] = new_expression(scope, 6);
    double sum = 0;
    for (int round = 0; round < 150; round++) {
        for (int i = 0; i < TREES; i++)
            sum += evaluate(scope, trees[next_random() % TREES]);
        sum += (double)sweep(scope);
    }
    printf("# %g\n", sum);
}
