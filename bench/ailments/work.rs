// As work.h.
pub const CURED: bool = cfg!(cured);

pub fn next_random(seed: &mut u64) -> usize {
    *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*seed >> 24) as usize
}

#[inline(never)]
pub fn finish(result: u64, milliseconds: u64) {
    let mut x = result | 1;
    for _ in 0..milliseconds * 600_000 {
        x = (x ^ x >> 13).wrapping_mul(0x9e3779b97f4a7c15);
    }
    println!("{result} {}", x & 1);
}
