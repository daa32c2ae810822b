// allocation_churn: rustc -O
#[inline(never)]
fn checksum(values: &[u32]) -> u64 {
    values.iter().map(|&v| v as u64).sum()
}

fn main() {
    let (mut total, mut kept) = (0u64, Vec::new());
    for i in 0..12_000_000u32 {
        let mut fresh = Vec::new();
        let values = if cfg!(cured) { &mut kept } else { &mut fresh };
        values.clear();
        for k in 0..12 {
            values.push(i ^ k); // AILING
        }
        total += checksum(values);
    }
    println!("{total}");
}
