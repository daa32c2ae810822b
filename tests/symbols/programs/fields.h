#pragma once

// Compilers describe such a class only in the file that defines its first virtual function.
namespace parts
{
struct Engine {
    virtual void start();
    long fuel, turns;
};
} // namespace parts

struct Holder {
    long count;
    parts::Engine engines[2];
};
