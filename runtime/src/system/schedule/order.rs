//! Works out the serial order.
//!
//! Each node is two points in time, its start and its end, so an order between two sets is one
//! edge however many systems they have, and holds through a set that is empty.

use std::{cmp::Reverse, collections::BinaryHeap, mem};

use super::{
    graph::Graph,
    placement::Placement,
    precedence::{After, Joins, Milestone},
    step::ScheduleStep,
};

const fn start(node: usize) -> usize {
    node * 2
}

const fn end(node: usize) -> usize {
    node * 2 + 1
}

const fn node_of(point: usize) -> usize {
    point / 2
}

/// Sorts `steps`, which arrive in the order of their ids, and sets their `guards` and `after`.
/// Returns how many will run, and the joins that they name. The rest, which are sorted last, are
/// conditions of sets that have no system.
pub(super) fn arrange(
    graph: &Graph,
    steps: &mut Vec<ScheduleStep>,
) -> Result<(usize, Joins), String> {
    let edges = edges(graph);
    let mut waiting = vec![0_usize; edges.len()];
    edges.iter().flatten().for_each(|&to| waiting[to] += 1);
    let system_at = |point| {
        let system = graph.nodes[node_of(point)].system;
        system.filter(|_| point == end(node_of(point)))
    };
    // Other points sort before systems, so the choice is always among all systems that could run.
    let entry = |point| Reverse((system_at(point), point));
    let free = (0..edges.len()).filter(|&point| waiting[point] == 0);
    let mut ready: BinaryHeap<_> = free.map(entry).collect();
    // For each point, the nearest systems before it, and the last of those that has commands.
    let mut behind = vec![(Vec::new(), None); edges.len()];
    let (mut placement, mut joins) = (Placement::new(graph, steps), Joins::default());

    while let Some(Reverse((system, point))) = ready.pop() {
        let (nearest, mut last_with_commands) = mem::take(&mut behind[point]);
        let mut all = joins.all_of(nearest);
        if let Some(system) = system {
            let after = After {
                all,
                last_with_commands,
            };
            let (index, has_commands) = placement.place_system(node_of(point), system, after);
            all = Some(Milestone::Step(index));
            last_with_commands = has_commands.then_some(index);
        }
        for &next in &edges[point] {
            behind[next].0.extend(all);
            behind[next].1 = behind[next].1.max(last_with_commands);
            waiting[next] -= 1;
            if waiting[next] == 0 {
                ready.push(entry(next));
            }
        }
    }
    if let Some(stuck) = waiting.iter().position(|&count| count != 0) {
        return Err(cycle(graph, &edges, &waiting, stuck));
    }
    Ok((placement.finish(), joins))
}

/// For each point, those that come after it.
fn edges(graph: &Graph) -> Vec<Vec<usize>> {
    let mut edges = vec![Vec::new(); graph.nodes.len() * 2];
    for (id, node) in graph.nodes.iter().enumerate() {
        edges[start(id)].push(end(id));
        edges[end(id)].extend(node.followers.iter().copied().map(start));
        for &parent in &node.parents {
            edges[start(parent)].push(start(id));
            edges[end(id)].push(end(parent));
        }
    }
    edges
}

/// Describes a cycle. Each point that is still waiting waits for another such point, so walking
/// back from `stuck` must enter one.
fn cycle(graph: &Graph, edges: &[Vec<usize>], waiting: &[usize], stuck: usize) -> String {
    let mut blocker = vec![0; edges.len()];
    for from in (0..edges.len()).filter(|&point| waiting[point] != 0) {
        edges[from].iter().for_each(|&to| blocker[to] = from);
    }
    let inside = (0..edges.len()).fold(stuck, |point, _| blocker[point]);
    let back = |&point: &usize| Some(blocker[point]).filter(|&point| point != inside);
    let mut nodes: Vec<_> = std::iter::successors(Some(inside), back)
        .map(node_of)
        .collect();
    nodes.retain(|&node| graph.nodes[node].name.is_some());
    nodes.reverse();
    nodes.dedup();
    if nodes.len() > 1 && nodes.first() == nodes.last() {
        nodes.pop();
    }
    let earliest = (0..nodes.len()).min_by_key(|&index| nodes[index]);
    nodes.rotate_left(earliest.unwrap_or(0));
    nodes.extend(nodes.first().copied());
    let names = nodes
        .iter()
        .filter_map(|&it| graph.nodes[it].name.as_deref());
    format!(
        "the schedule's order has a cycle: {}; remove one `before`, `after`, `chain` or `in_set` among these",
        Vec::from_iter(names).join(" -> ")
    )
}
