// large_stride: rustc -O
include!("../work.rs");

#[inline(never)]
fn brightest(image: &[Vec<u32>], size: usize) -> u64 {
    let mut sum = 0;
    for a in 0..size {
        for b in 0..size {
            let (y, x) = if CURED { (a, b) } else { (b, a) };
            sum += u64::from(image[y][x]); // AILING
        }
    }
    sum
}

fn main() {
    let size = std::hint::black_box(5000);
    let image = vec![vec![1u32; size]; size];
    finish((0..12).map(|_| brightest(std::hint::black_box(&image), size)).sum(), 100);
}
