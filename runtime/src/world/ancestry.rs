//! Finds the root of a deep tree without walking there, while the tree is being edited.
//!
//! This is a link-cut forest. Each tree is split into paths, and each path is a splay tree that is ordered
//! by depth. Finding a root and cutting a link take amortised logarithmic time.

use crate::base::entity::{Entity, EntityHashMap};

const NONE: usize = usize::MAX;
const ABOVE: usize = 0;
const BELOW: usize = 1;

struct Node {
    entity: Entity,
    /// Its parent in the splay tree. At the top of that, the node from which the path hangs.
    up: usize,
    /// The parts of its path that are `ABOVE` and `BELOW` it.
    sides: [usize; 2],
}

/// Some of the links of one relationship. It learns them as it needs them, and must be told of each that ends.
#[derive(Default)]
pub(crate) struct Ancestry {
    indexes: EntityHashMap<usize>,
    nodes: Vec<Node>,
}

impl Ancestry {
    /// How many entities it has met, dead ones included.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The root of `entity`. `parent_of` gives the links that it has yet to learn, which have no cycle.
    pub fn root(&mut self, entity: Entity, parent_of: impl Fn(Entity) -> Option<Entity>) -> Entity {
        let mut node = self.node_of(entity);
        loop {
            self.expose(node);
            while self.nodes[node].sides[ABOVE] != NONE {
                node = self.nodes[node].sides[ABOVE];
            }
            self.splay(node);
            let Some(parent) = parent_of(self.nodes[node].entity) else {
                return self.nodes[node].entity;
            };
            let parent = self.node_of(parent);
            self.nodes[node].up = parent;
            node = parent;
        }
    }

    /// Forgets the link from `entity` to its parent.
    pub fn cut(&mut self, entity: Entity) {
        if let Some(&node) = self.indexes.get(&entity) {
            self.expose(node);
            let above = std::mem::replace(&mut self.nodes[node].sides[ABOVE], NONE);
            if let Some(above) = self.nodes.get_mut(above) {
                above.up = NONE;
            }
        }
    }

    fn node_of(&mut self, entity: Entity) -> usize {
        *self.indexes.entry(entity).or_insert_with(|| {
            let (up, sides) = (NONE, [NONE; 2]);
            self.nodes.push(Node { entity, up, sides });
            self.nodes.len() - 1
        })
    }

    /// Makes the way from the root to `node` one path, with `node` at the top of its splay tree.
    fn expose(&mut self, node: usize) {
        let (mut current, mut below) = (node, NONE);
        while current != NONE {
            self.splay(current);
            self.nodes[current].sides[BELOW] = below;
            (current, below) = (self.nodes[current].up, current);
        }
        self.splay(node);
    }

    /// Which side of its parent `node` is on, or `None` at the top of a splay tree.
    fn side(&self, node: usize) -> Option<usize> {
        let parent = self.nodes.get(self.nodes[node].up)?;
        parent.sides.iter().position(|&side| side == node)
    }

    fn splay(&mut self, node: usize) {
        while let Some(side) = self.side(node) {
            let parent = self.nodes[node].up;
            if let Some(next_side) = self.side(parent) {
                self.rotate(if next_side == side { parent } else { node });
            }
            self.rotate(node);
        }
    }

    /// Lifts `node` over its parent in the splay tree.
    fn rotate(&mut self, node: usize) {
        let side = self.side(node).expect("the top is never lifted");
        let parent = self.nodes[node].up;
        let grandparent = self.nodes[parent].up;
        if let Some(side) = self.side(parent) {
            self.nodes[grandparent].sides[side] = node;
        }
        let between = std::mem::replace(&mut self.nodes[node].sides[1 - side], parent);
        if let Some(between) = self.nodes.get_mut(between) {
            between.up = parent;
        }
        self.nodes[parent].sides[side] = between;
        self.nodes[parent].up = node;
        self.nodes[node].up = grandparent;
    }
}
