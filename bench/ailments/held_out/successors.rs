// pointer_chase: rustc -O
include!("../work.rs");

#[inline(never)]
fn walk(next: &[u32], steps: usize) -> u64 {
    let (mut at, mut sum) = (0, 0);
    for _ in 0..steps {
        at = next[at] as usize; // AILING
        sum += at as u64;
    }
    sum
}

fn main() {
    let (count, mut seed) = (3_000_000, 1);
    let mut next: Vec<u32> = (0..count as u32).collect();
    for i in 1..count {
        next.swap(i, if CURED { i - 1 } else { next_random(&mut seed) % i });
    }
    finish(walk(&next, 50_000_000), 900);
}
