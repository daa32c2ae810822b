// scattered_access: rustc -O
include!("../work.rs");

const BUCKETS: usize = 1 << 25;

fn main() {
    let (mut counts, mut seed) = (vec![1u32; BUCKETS], 1);
    let mut batches: Vec<Vec<u32>> = vec![Vec::new(); 64];
    for _ in 0..20 {
        for _ in 0..8_000_000 {
            let bucket = next_random(&mut seed) % BUCKETS;
            if CURED {
                batches[bucket >> 19].push(bucket as u32);
            } else {
                counts[bucket] += 1; // AILING
            }
        }
        for batch in &mut batches {
            batch.drain(..).for_each(|bucket| counts[bucket as usize] += 1);
        }
    }
    finish(u64::from(counts[9]), 200);
}
