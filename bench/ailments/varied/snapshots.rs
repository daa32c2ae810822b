// true_sharing: rustc -O
include!("../work.rs");

use std::sync::Arc;

#[inline(never)]
fn look_up(table: &[u64], key: usize) -> u64 {
    table[key % table.len()]
}

fn main() {
    let table = Arc::new(vec![3u64; 100]);
    let threads = [1, 2].map(|mut seed| {
        let table = Arc::clone(&table);
        std::thread::spawn(move || {
            let mut sum = 0;
            for _ in 0..25_000_000 {
                let held = (!CURED).then(|| Arc::clone(&table)); // AILING
                sum += look_up(held.as_ref().unwrap_or(&table), next_random(&mut seed));
            } // AILING
            sum
        })
    });
    finish(threads.map(|thread| thread.join().unwrap()).iter().sum(), 200);
}
