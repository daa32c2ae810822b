// A hash table that fits the cache: rustc -O
use std::collections::HashMap;

fn main() {
    let mut counts: HashMap<u64, u64> = HashMap::new();
    let mut x = 1u64;
    for _ in 0..80_000_000 {
        x = x.wrapping_mul(6364136223846793005).wrapping_add(1);
        *counts.entry(x >> 52).or_default() += 1;
    }
    println!("{}", counts.len());
}
