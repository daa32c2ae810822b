// page_faults: rustc -O
include!("../work.rs");

const LENGTH: usize = 5_000_000;

#[inline(never)]
fn smooth(scratch: &mut [u64], round: u64) -> u64 {
    for (i, cell) in scratch.iter_mut().enumerate() {
        *cell = i as u64 ^ round; // AILING
    }
    std::hint::black_box(scratch)[77]
}

fn main() {
    let mut kept = vec![0; if CURED { LENGTH } else { 0 }];
    let sum = (0..50).map(|round| if CURED { smooth(&mut kept, round) } else { smooth(&mut vec![0; LENGTH], round) }).sum();
    finish(sum, 800);
}
