// An optimised C++ program with much inlining, to record for the benchmarks of lines and of unwinding.
#include <algorithm>
#include <cstdio>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

int main()
{
    std::map<std::string, long> ordered;
    std::unordered_map<std::string, long> hashed;
    std::vector<std::string> words;
    const std::regex pattern("[1-4]+[5-9]*0?");
    for (long i = 0; i < 1500000; i++) {
        std::string word = std::to_string(i * 7919 % 100003);
        ordered[word]++;
        hashed[word] += std::regex_match(word, pattern);
        words.push_back(word);
    }
    std::sort(words.begin(), words.end());
    std::printf("%zu %zu %s\n", ordered.size(), hashed.size(), words.back().c_str());
}
