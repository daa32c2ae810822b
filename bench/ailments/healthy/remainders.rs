// Divisions, whose results pick from a small table: rustc -O
include!("../work.rs");

fn main() {
    let numbers: Vec<u64> = (0..8_000_000).map(|i| i * 0x1_0000_0001 + 7).collect();
    let mut counts = vec![0u64; std::hint::black_box(997)];
    for _ in 0..40 {
        for number in &numbers {
            let slot = (number % counts.len() as u64) as usize;
            counts[slot] += 1;
        }
    }
    finish(counts[3], 0);
}
