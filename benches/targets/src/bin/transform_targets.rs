//! Prints the target table of `propagate`, beside bevy_transform and a walk of every tree.

use std::process::ExitCode;

use glam::{Affine3A, Quat, Vec3};
use pagemark_harness::{Case, FLOOR, Report, Target, Workload, memory::bytes_freed_by};

const TREES: usize = 100_000;

/// The parent of each node after the root: three children, with two each.
const PARENTS: [usize; 9] = [0, 0, 0, 1, 1, 2, 2, 3, 3];
const NODES: usize = PARENTS.len() + 1;

const PROPAGATE: &str = "propagate";
const BEVY: &str = "bevy_transform";
const WALK: &str = "recursive walk";

fn offset(node: usize) -> (Vec3, Quat) {
    let node = node as f32;
    (Vec3::new(node, 1.0, 0.0), Quat::from_rotation_y(node))
}

/// Picks other trees in each frame, so that the cache cannot learn them.
#[derive(Clone, Copy)]
struct Moves {
    count: usize,
    frame: usize,
    /// Whether a sample is many frames in a row, which needs `count` to be 0. Otherwise it is one frame,
    /// after the other contenders have emptied the cache.
    repeats: bool,
}

impl Moves {
    const fn new(count: usize) -> Self {
        Self {
            count,
            frame: 0,
            repeats: false,
        }
    }

    const NONE_REPEATED: Self = Self {
        repeats: true,
        ..Self::new(0)
    };

    /// The trees that move, and the height of their roots.
    fn next(&mut self) -> (Vec<usize>, f32) {
        const PRIME_STRIDE: usize = 61_813;
        self.frame += 1;
        let steps = self.frame * self.count..(self.frame + 1) * self.count;
        let mut trees = Vec::from_iter(steps.map(|step| step * PRIME_STRIDE % TREES));
        trees.sort_unstable();
        (trees, self.frame as f32)
    }
}

/// Every turn is about Y, so heights are whole numbers but for rounding.
fn digest(places: impl Iterator<Item = Affine3A>) -> u64 {
    places.map(|it| it.translation.y.round() as u64).sum()
}

/// One text for both engines, given their names and a function `schedule`.
macro_rules! scene {
    () => {
        pub struct Scene {
            world: World,
            schedule: Schedule,
            roots: Vec<Entity>,
            moves: Moves,
        }

        impl Scene {
            fn new(mut world: World, mut schedule: Schedule, moves: Moves) -> Self {
                let place = |node| {
                    let (translation, rotation) = offset(node);
                    Transform::from_translation(translation).with_rotation(rotation)
                };
                let tree = |_| {
                    let mut nodes = vec![world.spawn(place(0)).id()];
                    for parent in PARENTS {
                        let node = (place(nodes.len()), ChildOf(nodes[parent]));
                        nodes.push(world.spawn(node).id());
                    }
                    nodes[0]
                };
                let roots = (0..TREES).map(tree).collect();
                schedule.run(&mut world);
                Self {
                    world,
                    schedule,
                    roots,
                    moves,
                }
            }
        }

        impl Workload for Scene {
            fn prepare(&mut self) {
                self.world.clear_trackers();
                let (trees, height) = self.moves.next();
                for tree in trees {
                    let root = self.world.get_mut::<Transform>(self.roots[tree]);
                    root.expect("it has one").translation.y = height;
                }
            }

            fn run(&mut self) {
                self.schedule.run(&mut self.world);
            }

            fn checksum(&mut self) -> u64 {
                let mut places = self.world.query::<&GlobalTransform>();
                digest(places.iter(&self.world).map(GlobalTransform::affine))
            }

            fn repeatable(&self) -> bool {
                self.moves.repeats
            }
        }
    };
}

mod ours {
    use pagemark::{all::*, transform::*};

    use super::*;

    scene!();

    type Nodes<'w, 's> = Query<'w, 's, (&'static Transform, &'static mut GlobalTransform)>;

    fn place(node: Entity, above: &GlobalTransform, nodes: &mut Nodes, lists: &Query<&Children>) {
        let (local, mut global) = nodes.get_mut(node).expect("it has both");
        let here = *above * *local;
        *global = here;
        for &child in lists.get(node).map_or(&[][..], |list| list) {
            place(child, &here, nodes, lists);
        }
    }

    fn walk(roots: Query<Entity, Without<ChildOf>>, mut nodes: Nodes, lists: Query<&Children>) {
        for root in &roots {
            place(root, &GlobalTransform::IDENTITY, &mut nodes, &lists);
        }
    }

    pub fn scene(moves: Moves, walks: bool) -> Scene {
        let mut schedule = Schedule::default();
        if walks {
            schedule.add_systems(walk);
        } else {
            schedule.add_systems(propagate::<GlobalTransform>);
        }
        Scene::new(World::new(), schedule, moves)
    }

    /// What a world and its schedule hold after a run that found nothing.
    pub fn bytes(walks: bool) -> f64 {
        let mut scene = scene(Moves::new(0), walks);
        scene.run();
        bytes_freed_by(scene) as f64
    }
}

mod bevy {
    use bevy_ecs::prelude::*;
    use bevy_tasks::{ComputeTaskPool, TaskPool};
    use bevy_transform::{components::*, systems::*};

    use super::*;

    scene!();

    /// The systems and the setting of its `TransformPlugin`.
    pub fn scene(moves: Moves) -> Scene {
        ComputeTaskPool::get_or_init(TaskPool::default);
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        world.init_resource::<StaticTransformOptimizations>();
        let systems = (
            mark_dirty_trees,
            propagate_parent_transforms,
            sync_simple_transforms,
        );
        schedule.add_systems(systems.chain());
        Scene::new(world, schedule, moves)
    }
}

/// Plain arrays with each tree in one piece, and a ready list of the trees that moved.
struct Floor {
    locals: Vec<[(Vec3, Quat, Vec3); NODES]>,
    globals: Vec<[Affine3A; NODES]>,
    moved: Vec<usize>,
    moves: Moves,
}

impl Floor {
    fn new(moves: Moves) -> Self {
        let tree = std::array::from_fn(|node| (Vec3::ONE, offset(node).1, offset(node).0));
        let mut floor = Self {
            locals: vec![tree; TREES],
            globals: vec![[Affine3A::IDENTITY; NODES]; TREES],
            moved: (0..TREES).collect(),
            moves,
        };
        floor.run();
        floor
    }
}

impl Workload for Floor {
    fn prepare(&mut self) {
        let height;
        (self.moved, height) = self.moves.next();
        (self.moved.iter()).for_each(|&tree| self.locals[tree][0].2.y = height);
    }

    fn run(&mut self) {
        for &tree in &self.moved {
            let (locals, globals) = (&self.locals[tree], &mut self.globals[tree]);
            let own = |(s, r, t)| Affine3A::from_scale_rotation_translation(s, r, t);
            globals[0] = own(locals[0]);
            for (node, parent) in (1..).zip(PARENTS) {
                globals[node] = globals[parent] * own(locals[node]);
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        digest(self.globals.iter().flatten().copied())
    }

    fn repeatable(&self) -> bool {
        self.moves.repeats
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (share, moves, targets) in [
        (
            "none, repeated",
            Moves::NONE_REPEATED,
            &[(1_000.0, BEVY)][..],
        ),
        ("none, cold", Moves::new(0), &[(1_000.0, BEVY)]),
        ("0.1%", Moves::new(TREES / 1_000), &[(50.0, WALK)]),
        ("1%", Moves::new(TREES / 100), &[(6.0, BEVY)]),
        ("10%", Moves::new(TREES / 10), &[]),
        ("all", Moves::new(TREES), &[(1.5, BEVY), (0.8, WALK)]),
    ] {
        let case = Case::new(format!("100,000 trees of 10, roots moving: {share}"))
            .contender(PROPAGATE, move || Box::new(ours::scene(moves, false)))
            .contender(BEVY, move || Box::new(bevy::scene(moves)))
            .contender(WALK, move || Box::new(ours::scene(moves, true)))
            .contender(FLOOR, move || Box::new(Floor::new(moves)));
        report.time(&targets.iter().fold(case, |case, &(factor, peer)| {
            case.target(Target::speed_at_least(factor, PROPAGATE, peer))
        }));
    }
    report.figure("memory: bytes an entity beyond the walk's", None, || {
        (ours::bytes(false) - ours::bytes(true)) / (TREES * NODES) as f64
    });
    report.finish()
}
