// A large deque, walked in order: g++ -O2
#include <deque>

#include "../work.h"

int main()
{
    std::deque<long> window(8000000, 1);
    long sum = 0;
    for (int round = 0; round < 200; round++)
        for (long &value : window)
            sum += value += round;
    finish((double)sum, 0);
}
