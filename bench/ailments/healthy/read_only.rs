// Two threads that read one small table: rustc -O
include!("../work.rs");

fn main() {
    let table: Vec<u64> = (0..2048).collect();
    let sum = std::thread::scope(|scope| {
        let table = &table;
        let readers = [1, 2].map(|mut seed| {
            scope.spawn(move || (0..500_000_000).map(|_| table[next_random(&mut seed) & 2047]).sum::<u64>())
        });
        IntoIterator::into_iter(readers).map(|reader| reader.join().unwrap()).sum()
    });
    finish(sum, 0);
}
