//! Systems, sets and tuples as the nodes of one graph.

use super::{
    config::{Config, Relation, Subject},
    set::{SetKey, SetNodes},
    step::{ScheduleStep, Work},
};
use crate::system::Access;

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    sets: SetNodes,
}

#[derive(Default)]
pub(super) struct Node {
    /// What to call it in a message. Tuples, and the sets that stand for functions, have nothing.
    pub name: Option<String>,
    /// The id of its step, if it is a system.
    pub system: Option<usize>,
    /// The ids of the steps of its conditions.
    pub conditions: Vec<usize>,
    /// The nodes that it is inside.
    pub parents: Vec<usize>,
    /// The nodes that start after it ends.
    pub followers: Vec<usize>,
}

impl Graph {
    /// Returns the node of `config`. Its systems and conditions go to the end of `steps`.
    pub fn add(&mut self, config: Config, steps: &mut Vec<ScheduleStep>) -> usize {
        let node = match config.subject {
            Subject::Set(key) => self.set(key),
            Subject::System(system, function) => {
                let parents = vec![self.set(function)];
                let node = self.push(Node {
                    name: Some(format!("`{}`", system.name())),
                    system: Some(steps.len()),
                    parents,
                    ..Node::default()
                });
                steps.push(ScheduleStep::new(steps.len(), Work::System(*system)));
                node
            }
            Subject::Tuple { members, chained } => {
                let tuple = self.push(Node::default());
                let mut previous: Option<usize> = None;
                for member in members {
                    let member = self.add(member, steps);
                    self.nodes[member].parents.push(tuple);
                    if chained && let Some(previous) = previous.replace(member) {
                        self.nodes[previous].followers.push(member);
                    }
                }
                tuple
            }
        };
        for (relation, key) in config.relations {
            let set = self.set(key);
            match relation {
                Relation::In => self.nodes[node].parents.push(set),
                Relation::Before => self.nodes[node].followers.push(set),
                Relation::After => self.nodes[set].followers.push(node),
            }
        }
        for condition in config.conditions {
            self.nodes[node].conditions.push(steps.len());
            let work = Work::Condition(condition, Access::default());
            steps.push(ScheduleStep::new(steps.len(), work));
        }
        node
    }

    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn set(&mut self, key: SetKey) -> usize {
        let node = (key.find_node)(&mut self.sets, self.nodes.len());
        if node == self.nodes.len() {
            let name = (!key.is_function).then(|| format!("set `{}`", key.name));
            self.nodes.push_mut(Node::default()).name = name;
        }
        node
    }

    /// The ids of the conditions of `node` and of all that it is inside, in ascending order.
    pub fn conditions_over(&self, node: usize) -> Vec<usize> {
        let (mut around, mut visited) = (vec![node], 0);
        while let Some(&inner) = around.get(visited) {
            visited += 1;
            for &parent in &self.nodes[inner].parents {
                if !around.contains(&parent) {
                    around.push(parent);
                }
            }
        }
        let conditions = around.iter().flat_map(|&node| &self.nodes[node].conditions);
        let mut conditions: Vec<_> = conditions.copied().collect();
        conditions.sort_unstable();
        conditions
    }
}
