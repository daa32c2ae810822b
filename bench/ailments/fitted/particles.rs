// sparse_struct: rustc -O
include!("../work.rs");

#[derive(Clone)]
struct Particle {
    position: f32,
    speed: f32,
    history: [f32; if CURED { 0 } else { 22 }],
}

#[inline(never)]
fn advance(particles: &mut [Particle]) {
    for particle in particles {
        particle.position += particle.speed; // AILING
    }
}

fn main() {
    let mut particles = vec![Particle { position: 0.0, speed: 1.0, history: std::array::from_fn(|_| 1.0) }; 1_000_000];
    for _ in 0..300 {
        advance(&mut particles);
    }
    finish(std::hint::black_box(&particles)[7].position as u64, 600);
}
