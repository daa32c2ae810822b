// Boxes that lie in the order of use: rustc -O
include!("../work.rs");

fn main() {
    let boxes: Vec<Box<[u64; 3]>> = (0..3_000_000).map(|i| Box::new([i, 1, 2])).collect();
    let sum = (0..200).map(|_| std::hint::black_box(&boxes).iter().map(|b| b[0] ^ b[1] ^ b[2]).sum::<u64>()).sum();
    finish(sum, 0);
}
