// A long list whose nodes lie in the order of use: clang++ -O2
#include "../work.h"

struct Node {
    Node *next;
    long value;
};

int main()
{
    const long count = 6000000;
    Node *nodes = new Node[count]();
    long sum = 0;
    for (long i = 0; i + 1 < count; i++)
        nodes[i] = {&nodes[i + 1], i};
    for (int round = 0; round < 120; round++)
        for (const Node *at = nodes; at; at = at->next)
            sum += at->value;
    finish(double(sum), 0);
}
