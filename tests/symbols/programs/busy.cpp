// Ordinary C++ for the optimiser to inline: containers, lambdas, virtual calls and a thread.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace shop
{
struct Order {
    std::string customer;
    unsigned price;
};

struct Report {
    virtual ~Report() = default;
    virtual size_t run(std::vector<Order> &orders) = 0;
};

struct Totals : Report {
    size_t run(std::vector<Order> &orders) override
    {
        std::sort(orders.begin(), orders.end(),
                  [](const Order &a, const Order &b) { return a.price < b.price; });
        std::map<std::string, unsigned> totals;
        for (const Order &order : orders)
            totals[order.customer] += order.price;
        return totals.size();
    }
};

__attribute__((noinline)) size_t work(Report &report, int rounds)
{
    size_t customers = 0;
    unsigned seed = 1;
    for (int round = 0; round < rounds; round++) {
        std::vector<Order> orders;
        for (int i = 0; i < 5000; i++) {
            seed = seed * 1664525 + 1013904223;
            orders.push_back({"customer number " + std::to_string(seed >> 22), seed >> 8});
        }
        customers += report.run(orders);
    }
    return customers;
}
} // namespace shop

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    shop::Totals totals;
    std::thread([&] { shop::work(totals, rounds); }).join();
    return shop::work(totals, rounds) == 0;
}
