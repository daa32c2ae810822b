// sparse_struct: rustc -O
include!("../work.rs");

#[derive(Clone)]
struct Sensor {
    history: [f32; if CURED { 0 } else { 60 }],
    level: u32,
}

#[inline(never)]
fn alarms(sensors: &[Sensor], limit: u32) -> u64 {
    sensors.iter().filter(|sensor| sensor.level > limit).count() as u64 // AILING
}

fn main() {
    let sensors = vec![Sensor { history: [1.0; if CURED { 0 } else { 60 }], level: 7 }; 600_000];
    finish((0..400).map(|limit| alarms(std::hint::black_box(&sensors), limit)).sum(), 300);
}
