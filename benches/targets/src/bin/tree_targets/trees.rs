//! The work that both crates do.

use pagemark_harness::Workload;

use super::names::*;
use crate::Work;

const TREES: usize = 10_000;

#[derive(Component, Clone, Copy)]
struct Offset([f32; 3]);

const NODE: Offset = Offset([1.0; 3]);

struct Forest {
    work: Work,
    world: World,
    roots: Vec<Entity>,
    leaves: Vec<Entity>,
    /// Each is a child and its next parent.
    moves: Vec<(Entity, Entity)>,
    rng: fastrand::Rng,
}

pub fn workload(work: Work) -> Box<dyn Workload> {
    let (world, roots, leaves, moves) = Default::default();
    let rng = fastrand::Rng::with_seed(1);
    Box::new(Forest {
        work,
        world,
        roots,
        leaves,
        moves,
        rng,
    })
}

impl Forest {
    fn plant(&mut self, trees: usize, children: usize) {
        for _ in 0..trees {
            let mut root = self.world.spawn(NODE);
            root.with_children(|root| {
                self.leaves
                    .extend((0..children).map(|_| root.spawn(NODE).id()))
            });
            self.roots.push(root.id());
        }
    }

    fn fell(&mut self) {
        self.roots
            .drain(..)
            .for_each(|root| _ = self.world.despawn(root));
        self.leaves.clear();
    }
}

impl Workload for Forest {
    fn prepare(&mut self) {
        match self.work {
            Work::SpawnByCalls | Work::SpawnByBundles => self.fell(),
            Work::DespawnTrees => self.plant(TREES, 9),
            Work::DespawnSiblings => self.plant(1, 20_000),
            Work::Reparent => {
                self.plant(TREES - self.roots.len(), 9);
                let mut pick = |among: &[Entity]| among[self.rng.usize(..among.len())];
                (self.moves).extend((0..5_000).map(|_| (pick(&self.leaves), pick(&self.roots))));
            }
        }
    }

    fn run(&mut self) {
        let world = &mut self.world;
        match self.work {
            Work::SpawnByCalls => self.plant(TREES, 9),
            Work::SpawnByBundles => {
                let tree = || {
                    (
                        NODE,
                        children![NODE, NODE, NODE, NODE, NODE, NODE, NODE, NODE, NODE],
                    )
                };
                (self.roots).extend((0..TREES).map(|_| world.spawn(tree()).id()));
            }
            Work::DespawnTrees => self.fell(),
            Work::DespawnSiblings => self.leaves.drain(..).for_each(|it| _ = world.despawn(it)),
            Work::Reparent => {
                for (child, parent) in self.moves.drain(..) {
                    world.entity_mut(child).insert(ChildOf(parent));
                }
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        let mut parents = self.world.query::<(&Offset, &Children)>();
        let weigh =
            |(offset, list): (&Offset, &Children)| offset.0[0] as u64 + list.len().pow(2) as u64;
        parents.iter(&self.world).map(weigh).sum()
    }
}
