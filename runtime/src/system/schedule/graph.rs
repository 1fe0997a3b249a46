//! Systems, sets and tuples as the nodes of one graph.

use std::{mem, vec};

use super::{
    Condition,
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

/// A config whose node exists, and whose members are being added.
struct OpenConfig {
    node: usize,
    members: vec::IntoIter<Config>,
    chained: bool,
    /// The node of the last member that was added.
    previous: Option<usize>,
    relations: Vec<(Relation, SetKey)>,
    conditions: Vec<Condition>,
}

impl Graph {
    /// The systems and conditions of `config` go to the end of `steps`.
    pub fn add(&mut self, config: Config, steps: &mut Vec<ScheduleStep>) {
        // A fold nests tuples as deep as it has systems, which is too deep for recursion.
        let mut path = vec![self.open(config, steps)];
        while let Some(mut innermost) = path.pop() {
            if let Some(member) = innermost.members.next() {
                path.extend([innermost, self.open(member, steps)]);
                continue;
            }
            let node = innermost.node;
            self.close(innermost, steps);
            if let Some(tuple) = path.last_mut() {
                self.nodes[node].parents.push(tuple.node);
                if tuple.chained
                    && let Some(previous) = tuple.previous.replace(node)
                {
                    self.nodes[previous].followers.push(node);
                }
            }
        }
    }

    /// Finds or makes the node of `config`.
    fn open(&mut self, config: Config, steps: &mut Vec<ScheduleStep>) -> OpenConfig {
        let (node, members, chained) = match config.subject {
            Subject::Set(key) => (self.set(key), Vec::new(), false),
            Subject::System(system, functions) => {
                let sets = functions.into_iter().map(|id| SetKey::function("", id));
                let parents = sets.map(|key| self.set(key)).collect();
                let node = self.push(Node {
                    name: Some(format!("`{}`", system.name())),
                    system: Some(steps.len()),
                    parents,
                    ..Node::default()
                });
                steps.push(ScheduleStep::new(steps.len(), Work::System(*system)));
                (node, Vec::new(), false)
            }
            Subject::Tuple {
                mut members,
                chained,
            } => (
                self.push(Node::default()),
                mem::take(&mut members.0),
                chained,
            ),
        };
        OpenConfig {
            node,
            members: members.into_iter(),
            chained,
            previous: None,
            relations: config.relations,
            conditions: config.conditions,
        }
    }

    /// Adds the relations and conditions of a config whose members have been added.
    fn close(&mut self, config: OpenConfig, steps: &mut Vec<ScheduleStep>) {
        let node = config.node;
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
}
