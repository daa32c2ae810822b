// sparse_struct: clang++ -O2
#include <algorithm>
#include <string>
#include <vector>

#include "../work.h"

struct Employee {
#if !CURED
    std::string name, street, city;
#endif
    int age = 0;
};

int main()
{
    std::vector<Employee> staff(1500000);
    long count = 0;
    for (size_t i = 0; i < staff.size(); i++)
        staff[i].age = (int)(i % 70);
    for (int limit = 0; limit < 250; limit++)
        count += std::count_if(staff.begin(), staff.end(),                           // AILING
                               [limit](const Employee &e) { return e.age > limit; }); // AILING
    finish((double)count, 100);
}
