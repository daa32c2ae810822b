#include "fields.h"

// Its namesake must not be taken for it.
namespace other
{
struct Engine {
    long a, b, c;
} engine;
} // namespace other

void parts::Engine::start()
{
    turns++;
}
