// pointer_chase: rustc -O
include!("../work.rs");

struct Node {
    key: usize,
    children: [Option<Box<Node>>; 2],
}

fn main() {
    let (mut root, mut keys, mut seed) = (None::<Box<Node>>, Vec::new(), 1);
    for _ in 0..1_000_000 {
        let key = next_random(&mut seed) % 4_000_000;
        keys.push(key);
        let mut slot = &mut root;
        while let (false, true) = (CURED, slot.is_some()) {
            let node = slot.as_mut().unwrap(); // AILING
            slot = &mut node.children[usize::from(key > node.key)]; // AILING
        }
        *slot = Some(Box::new(Node { key, children: [None, None] }));
    }
    keys.sort_unstable();
    std::mem::forget(root);
    finish(keys[7] as u64, 200);
}
