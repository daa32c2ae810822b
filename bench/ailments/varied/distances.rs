// large_stride: rustc -C opt-level=3
include!("../work.rs");

struct Grid {
    width: usize,
    cells: Vec<f64>,
}

impl Grid {
    fn column(&self, x: usize) -> impl Iterator<Item = &f64> {
        self.cells[x..].iter().step_by(self.width)
    }
}

fn main() {
    let width = std::hint::black_box(3500);
    let grid = Grid { width, cells: vec![1.5; width * width] };
    let mut sums = vec![0.0; width];
    for _ in 0..25 {
        for x in 0..width {
            if CURED {
                sums.iter_mut().zip(&grid.cells[x * width..]).for_each(|(sum, cell)| *sum += cell);
            } else {
                sums[x] += grid.column(x).sum::<f64>(); // AILING
            }
        }
    }
    finish(sums[3] as u64, 100);
}
