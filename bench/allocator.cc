// Allocates as a server does: strings, map nodes and vectors, a few calls deep, on two threads.
// usage: allocator ROUNDS, where each round takes 6 blocks
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

using Sessions = std::map<unsigned, std::vector<std::string>>;

__attribute__((noinline)) static void handle(Sessions &sessions, unsigned request, int depth)
{
    if (depth) {
        handle(sessions, request, depth - 1);
        asm volatile("");
        return;
    }
    unsigned key = request * 2654435761U % 20000;
    sessions.erase(key);
    std::vector<std::string> &session = sessions[key];
    session.emplace_back(40 + request % 100, 'x');
    session.emplace_back(24, 'y');
    session[0].append(200, 'z');
}

int main(int count, char **words)
{
    unsigned rounds = count > 1 ? static_cast<unsigned>(strtoul(words[1], nullptr, 10)) : 1000;
    auto serve = [rounds] {
        Sessions sessions;
        for (unsigned request = 0; request < rounds / 2; request++)
            handle(sessions, request, 4 + static_cast<int>(request % 8));
    };
    std::thread other(serve);
    serve();
    other.join();
}
