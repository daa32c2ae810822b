// large_stride: rustc -O
include!("../work.rs");

#[inline(never)]
fn brighten(pixels: &mut [u32], width: usize, height: usize) {
    let (outer, inner) = if CURED { (height, width) } else { (width, height) };
    for a in 0..outer {
        for b in 0..inner {
            let (x, y) = if CURED { (b, a) } else { (a, b) };
            pixels[y * width + x] += 3; // AILING
        }
    }
}

fn main() {
    let (width, height) = std::hint::black_box((3000, 9000));
    let mut pixels = vec![1; width * height];
    for _ in 0..8 {
        brighten(&mut pixels, width, height);
    }
    finish(u64::from(pixels[5]), 600);
}
