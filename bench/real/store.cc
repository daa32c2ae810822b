// Fills a LevelDB in memory in random order, reads keys at random, and scans it.
#include <cstdio>
#include <memory>
#include <random>

#include "helpers/memenv/memenv.h"
#include "leveldb/db.h"
#include "leveldb/env.h"
#include "leveldb/filter_policy.h"

int main()
{
    const int keys = 500000;
    std::unique_ptr<leveldb::Env> memory(leveldb::NewMemEnv(leveldb::Env::Default()));
    leveldb::Options options;
    options.env = memory.get();
    options.create_if_missing = true;
    options.filter_policy = leveldb::NewBloomFilterPolicy(10);
    leveldb::DB *opened = nullptr;
    if (!leveldb::DB::Open(options, "store", &opened).ok())
        return 1;
    std::unique_ptr<leveldb::DB> store(opened);
    std::mt19937 random(1);
    std::string value(100, 'x');
    long found = 0;
    for (int i = 0; i < keys; i++)
        store->Put({}, std::to_string(1000000000 + random() % keys), value);
    for (int i = 0; i < keys; i++)
        found += store->Get({}, std::to_string(1000000000 + random() % keys), &value).ok();
    std::unique_ptr<leveldb::Iterator> entry(store->NewIterator({}));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next())
        found++;
    std::printf("%ld\n", found);
}
