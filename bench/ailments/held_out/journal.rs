// lock_contention: rustc -O
include!("../work.rs");

use std::sync::Mutex;

fn main() {
    let total = Mutex::new(0u64);
    let batch = if CURED { 1000 } else { 1 };
    std::thread::scope(|scope| {
        for own in 0..2 {
            let total = &total;
            scope.spawn(move || {
                let mut seed = own;
                for _ in 0..12_000_000 / batch {
                    let sum: usize = (0..batch).map(|_| next_random(&mut seed) & 7).sum();
                    *total.lock().unwrap() += sum as u64; // AILING
                }
            });
        }
    });
    finish(*total.lock().unwrap(), 300);
}
