// true_sharing: rustc -O
use std::sync::atomic::{AtomicU64, Ordering};

static DONE: AtomicU64 = AtomicU64::new(0);

fn main() {
    std::thread::scope(|scope| {
        for id in 0..2u64 {
            scope.spawn(move || {
                let (mut x, mut mine) = (id + 1, 0);
                for _ in 0..60_000_000 {
                    x = std::hint::black_box((x ^ x >> 7).wrapping_mul(0x9e3779b97f4a7c15));
                    if cfg!(cured) {
                        mine += x & 1;
                    } else {
                        DONE.fetch_add(x & 1, Ordering::Relaxed); // AILING
                    }
                }
                DONE.fetch_add(mine, Ordering::Relaxed);
            });
        }
    });
    println!("{}", DONE.load(Ordering::Relaxed));
}
