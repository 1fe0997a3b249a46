//! Gives each step its index in the serial order, and each system the conditions that guard it.

use std::mem;

use super::{
    graph::Graph,
    precedence::After,
    step::{self, ScheduleStep, Work},
};
use crate::system::Access;

/// More conditions than this are summed up by a gate, so that no system has a long list of them.
const MOST_GUARDS: usize = 8;

pub(super) struct Placement<'a> {
    graph: &'a Graph,
    /// In the order of their ids.
    steps: &'a mut Vec<ScheduleStep>,
    /// By id, the index of each step that has been placed.
    indices: Vec<Option<usize>>,
    placed: usize,
    /// For each node around a placed system, the indices of the steps that guard all inside it.
    guards: Vec<Option<Box<[usize]>>>,
}

impl<'a> Placement<'a> {
    pub fn new(graph: &'a Graph, steps: &'a mut Vec<ScheduleStep>) -> Self {
        Self {
            graph,
            indices: vec![None; steps.len()],
            steps,
            placed: 0,
            guards: vec![None; graph.nodes.len()],
        }
    }

    /// Places the system of `node`, after those of its conditions that no earlier system has.
    /// Returns its index, and whether it has commands.
    pub fn place_system(&mut self, node: usize, id: usize, after: After) -> (usize, bool) {
        let nodes = &self.graph.nodes;
        let entered = self.enter(node);
        let conditions = entered.iter().flat_map(|&node| &nodes[node].conditions);
        let mut conditions: Vec<_> = conditions.copied().collect();
        conditions.sort_unstable();
        for condition in conditions {
            self.place(condition, after);
        }
        for node in entered {
            let outer = nodes[node].parents.iter();
            let outer = outer.flat_map(|&parent| self.guards[parent].iter().flatten().copied());
            let own = nodes[node].conditions.iter();
            let mut guards: Vec<_> = outer
                .chain(own.filter_map(|&id| self.indices[id]))
                .collect();
            guards.sort_unstable();
            guards.dedup();
            if guards.len() > MOST_GUARDS {
                guards = vec![self.place_gate(guards)];
            }
            self.guards[node] = Some(guards.into());
        }
        self.steps[id].guards = self.guards[node].clone().unwrap_or_default();
        (self.place(id, after), self.steps[id].has_commands())
    }

    /// `node` and the nodes around it that no earlier system was in, each after its parents.
    fn enter(&mut self, node: usize) -> Vec<usize> {
        let parents = |node: usize| self.graph.nodes[node].parents.iter();
        let (mut entered, mut path) = (Vec::new(), vec![(node, parents(node))]);
        while let Some((inner, rest)) = path.last_mut() {
            if let Some(&parent) = rest.find(|&&parent| self.guards[parent].is_none()) {
                self.guards[parent] = Some(Box::default());
                path.push((parent, parents(parent)));
            } else {
                entered.push(*inner);
                path.pop();
            }
        }
        entered
    }

    fn place_gate(&mut self, guards: Vec<usize>) -> usize {
        let id = self.steps.len();
        let gate = ScheduleStep::new(id, Work::Gate(Access::default()));
        self.steps.push_mut(gate).guards = guards.into();
        self.indices.push(None);
        self.place(id, After::default())
    }

    fn place(&mut self, id: usize, after: After) -> usize {
        self.steps[id].after = after;
        self.indices[id] = Some(self.placed);
        let next = self.placed + 1;
        mem::replace(&mut self.placed, next)
    }

    /// Sorts the steps by their indices, and returns how many have one. The others come last.
    pub fn finish(self) -> usize {
        step::sort_by(self.steps, &|it| self.indices[it.id].unwrap_or(usize::MAX));
        self.placed
    }
}
