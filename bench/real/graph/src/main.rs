//! Finds shortest paths, strong components and a spanning tree in a random road map.
use petgraph::algo::{dijkstra, kosaraju_scc, min_spanning_tree};
use petgraph::graph::{Graph, NodeIndex};

fn main() {
    const TOWNS: usize = 300_000;
    let mut seed = 1u64;
    let mut random = || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        (seed >> 33) as usize
    };
    let mut roads = Graph::new();
    for town in 0..TOWNS {
        roads.add_node(town);
    }
    let list: Vec<_> = (0..6 * TOWNS).map(|_| (random() % TOWNS, random() % TOWNS, random() % 1000)).collect();
    for (from, to, length) in list {
        roads.add_edge(NodeIndex::new(from), NodeIndex::new(to), length);
    }
    let reached: usize = (0..4)
        .map(|start| dijkstra(&roads, NodeIndex::new(start), None, |road| *road.weight()).len())
        .sum();
    println!("{reached} {} {}", kosaraju_scc(&roads).len(), min_spanning_tree(&roads).count());
}
