// false_sharing: rustc -O
include!("../work.rs");

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[repr(align(64))]
struct Slots([AtomicU64; 16]);

fn main() {
    let slots = Box::new(Slots(Default::default()));
    std::thread::scope(|scope| {
        for own in 0..2 {
            let slot = &slots.0[if CURED { 8 * own } else { own }];
            scope.spawn(move || {
                let mut seed = own as u64;
                for _ in 0..30_000_000 {
                    slot.fetch_add(next_random(&mut seed) as u64 & 1, Relaxed); // AILING
                }
            });
        }
    });
    finish(slots.0[0].load(Relaxed), 300);
}
