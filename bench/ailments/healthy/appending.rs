// One vector that grows, and is sorted: rustc -O
include!("../work.rs");

fn main() {
    let (mut values, mut seed) = (Vec::new(), 1);
    for _ in 0..60_000_000 {
        values.push(next_random(&mut seed) as u64 % 1000);
    }
    values.sort_unstable();
    finish(values[99], 300);
}
