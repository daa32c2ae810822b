// sparse_struct: g++ -O3
#include <array>
#include <vector>

#include "../work.h"

struct Details {
    std::array<char, 160> peer;
    long sent, received;
};

class Connection {
  public:
    void tick() { idle += is_open; } // AILING
    int idle = 0;
    bool is_open = true;
#if !CURED
    Details details{};
#endif
};

int main()
{
    std::vector<Connection> connections(800000);
    std::vector<Details> details(CURED ? 800000 : 0);
    for (int round = 0; round < 300; round++) {
        for (Connection &connection : connections) // AILING
            connection.tick();                     // AILING
        connections[round].is_open = false;
    }
    finish(connections[400].idle, 300);
}
