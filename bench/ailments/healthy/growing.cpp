// Many strings, allocated once: clang++ -O2
#include <string>
#include <vector>

#include "../work.h"

int main()
{
    std::vector<std::string> words;
    words.reserve(3000000);
    for (int i = 0; i < 3000000; i++)
        words.push_back("a word that is too long to be short " + std::to_string(i));
    size_t hash = 0;
    for (int round = 0; round < 30; round++)
        for (const std::string &word : words)
            hash += std::hash<std::string>()(word);
    finish((double)hash, 0);
}
