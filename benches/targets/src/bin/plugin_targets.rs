//! Prints the target table of `pagemark-bevy`: an app's frame with the plugin, and with everything in Bevy.

use std::process::ExitCode;

use bevy_app::{App, PostUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::{TransformPlugin, components::*};
use pagemark_harness::{Case, Report, Target, Workload};

const ENTITIES: usize = 4_500_000;
const MOVING: usize = 5_000;
const IN_VIEW: usize = 20_000;

/// The roots stand on a grid of unit cells, this wide.
const COLUMNS: usize = 2_250;
const VIEW_COLUMNS: usize = 200;
/// The view's first column goes from here to `PAN` more and back, by one in each frame.
const VIEW_START: usize = 900;
const PAN: usize = 50;

/// The parent of each node of a tree after the root: three children, with two each.
const TREE: &[usize] = &[0, 0, 0, 1, 1, 2, 2, 3, 3];

/// A sample is this many frames in a row.
const FRAMES: u64 = 10;

const PLUGIN: &str = "pagemark-bevy";
const WHOLE_VIEW: &str = "the same, asking for the whole view";
const BEVY: &str = "all in Bevy";

#[derive(Clone, Copy)]
struct Scene {
    /// Empty if the scene is flat.
    parents: &'static [usize],
    pans: bool,
    /// Whether all that moves is in view. If not, it is spread evenly over the world.
    is_busy_in_view: bool,
}

impl Scene {
    fn nodes(self) -> usize {
        self.parents.len() + 1
    }

    fn view_rows(self) -> usize {
        IN_VIEW / self.nodes() / VIEW_COLUMNS
    }

    /// The first column in view.
    fn view_start(self, frame: usize) -> usize {
        VIEW_START + usize::from(self.pans) * PAN.abs_diff(frame % (2 * PAN))
    }

    /// The middle of each root's cell, and whether that root moves.
    fn roots(self) -> impl Iterator<Item = ([f32; 2], bool)> {
        let always_in_view = VIEW_START + PAN..VIEW_START + VIEW_COLUMNS;
        (0..ENTITIES / self.nodes()).map(move |cell| {
            let (column, row) = (cell % COLUMNS, cell / COLUMNS);
            let moves = if self.is_busy_in_view {
                row < self.view_rows() && always_in_view.contains(&column) && column % 3 == 0
            } else {
                row % 10 == 0 && column % 90 == 0
            };
            ([column as f32 + 0.5, row as f32 + 0.5], moves)
        })
    }
}

/// A mover crosses its own cell, so the cells in view tell which entities are.
fn moved(x: f32, frame: usize) -> f32 {
    x.floor() + (frame % 7 + 1) as f32 / 8.0
}

fn root_transform([x, y]: [f32; 2]) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn part_transform(node: usize) -> Transform {
    Transform::from_xyz(0.0, 0.0, node as f32)
}

/// Digests where all that is in view is drawn, and where each moving root is.
fn digest<'a>(
    scene: Scene,
    in_view: impl Iterator<Item = &'a GlobalTransform>,
    movers: impl Iterator<Item = [f32; 2]>,
) -> u64 {
    let in_view = Vec::from_iter(in_view.map(|it| it.translation().to_array()));
    let movers = Vec::from_iter(movers.map(|[x, y]| [x, y, -1.0]));
    assert_eq!(
        (in_view.len(), movers.len() * scene.nodes()),
        (IN_VIEW, MOVING)
    );
    let mix =
        |hash: u64, it: &f32| fastrand::Rng::with_seed(hash ^ u64::from(it.to_bits())).u64(..);
    let hashes = in_view
        .iter()
        .chain(&movers)
        .map(|it| it.iter().fold(0, mix));
    hashes.fold(0, u64::wrapping_add)
}

/// The number of the frame that is running, or of the last one.
#[derive(Resource, Default)]
struct Frame(usize);

/// bevy_transform's static-scene optimisation is on by default.
fn new_app() -> App {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut app = App::new();
    app.add_plugins(TransformPlugin).init_resource::<Frame>();
    app
}

fn run_frame(app: &mut App) {
    app.world_mut().resource_mut::<Frame>().0 += 1;
    app.update();
}

mod with_plugin {
    use pagemark::all as pm;
    use pagemark_bevy::{PagemarkPlugin, PagemarkSystems, Simulation};

    use super::*;

    #[derive(pm::Component)]
    struct Position(#[index(spatial, cell = 8.0)] [f32; 2]);

    #[derive(pm::Component)]
    #[component(change = "indexed")]
    struct Part(usize);

    #[derive(pm::Component)]
    struct Mover;

    #[derive(pm::Component, Clone)]
    #[component(transient)]
    struct InView;

    fn drive(mut movers: pm::Query<&mut Position, pm::With<Mover>>, mut frame: pm::Local<usize>) {
        *frame += 1;
        (movers.iter_mut()).for_each(|mut at| at.0[0] = moved(at.0[0], *frame));
    }

    /// Marks what is in view in this frame.
    type Cull = Box<dyn FnMut(&mut pm::World, usize) + Send + Sync>;

    fn mark(world: &mut pm::World, root: pm::Entity, is_in_view: bool) {
        let mut root = world.entity_mut(root);
        if is_in_view {
            root.insert_recursive::<pm::Children>(InView);
        } else {
            root.remove_recursive::<pm::Children, InView>();
        }
    }

    /// Tests each mover, and asks an index of the rest for the strips that the view's edges have crossed.
    pub fn cull_edges(scene: Scene) -> Cull {
        let (width, top) = (VIEW_COLUMNS as f32, scene.view_rows() as f32);
        let (mut last_left, mut queries) = (None::<f32>, None);
        Box::new(move |world, frame| {
            let left = scene.view_start(frame) as f32;
            let strips = match last_left.replace(left) {
                None => vec![(left, left + width)],
                Some(last) => [0.0, width]
                    .map(|edge| (edge + last.min(left), edge + last.max(left)))
                    .into(),
            };
            let scenery = world.index_filtered::<Position, pm::Without<Mover>, pm::Declared>();
            let crossed = (strips.iter())
                .flat_map(|&(from, to)| scenery.by_0().in_rect([from, 0.0], [to, top]));
            let crossed = Vec::from_iter(crossed);

            type Root = (pm::Entity, &'static Position, pm::Has<InView>);
            let (roots, movers) = queries.get_or_insert_with(|| {
                (
                    world.query::<Root>(),
                    world.query_filtered::<Root, pm::With<Mover>>(),
                )
            });
            let candidates = (roots.iter_many(world, &crossed).matched()).chain(movers.iter(world));
            let flips = candidates.filter_map(|(root, &Position([x, y]), was_in_view)| {
                let is_in_view = (left..left + width).contains(&x) && y < top;
                (is_in_view != was_in_view).then_some((root, is_in_view))
            });
            for (root, is_in_view) in Vec::from_iter(flips) {
                mark(world, root, is_in_view);
            }
        })
    }

    /// The simplest way: asks an index of every root for the whole view, and compares that with the last answer.
    pub fn cull_whole_view(scene: Scene) -> Cull {
        let mut shown = Vec::new();
        Box::new(move |world, frame| {
            let left = scene.view_start(frame) as f32;
            let far_corner = [left + VIEW_COLUMNS as f32, scene.view_rows() as f32];
            let now =
                Vec::from_iter((world.index::<Position>().by_0()).in_rect([left, 0.0], far_corner));
            lacking(&shown, &now).for_each(|&root| mark(world, root, false));
            lacking(&now, &shown).for_each(|&root| mark(world, root, true));
            shown = now;
        })
    }

    /// The items of one ascending list that another lacks.
    fn lacking<'a>(
        all: &'a [pm::Entity],
        mut other: &'a [pm::Entity],
    ) -> impl Iterator<Item = &'a pm::Entity> {
        all.iter().filter(move |&item| {
            other = &other[other.iter().take_while(|&it| it < item).count()..];
            other.first() != Some(item)
        })
    }

    pub struct Game(App, Scene);

    pub fn game(scene: Scene, mut cull: Cull) -> Game {
        let mut world = pm::World::new();
        for (at, moves) in scene.roots() {
            let mut nodes = vec![world.spawn(Position(at)).id()];
            if moves {
                world.entity_mut(nodes[0]).insert(Mover);
            }
            for &parent in scene.parents {
                let part = (Part(nodes.len()), pm::ChildOf(nodes[parent]));
                nodes.push(world.spawn(part).id());
            }
        }
        let schedule = || {
            let mut schedule = pm::Schedule::default();
            schedule.add_systems(drive);
            schedule
        };
        let plugin = PagemarkPlugin::<pm::With<InView>>::new(schedule)
            .convert(|at: &Position| root_transform(at.0))
            .convert(|part: &Part| part_transform(part.0));
        let cull = move |mut simulation: ResMut<Simulation>, frame: Res<Frame>| {
            cull(&mut simulation, frame.0);
        };
        let mut app = new_app();
        app.insert_resource(Simulation(world))
            .add_plugins(plugin)
            .add_systems(PostUpdate, cull.before(PagemarkSystems::Sync));
        Game(app, scene)
    }

    impl Workload for Game {
        fn run(&mut self) {
            run_frame(&mut self.0);
        }

        fn runs_per_sample(&self) -> u64 {
            FRAMES
        }

        fn checksum(&mut self) -> u64 {
            let mut drawn = self.0.world_mut().query::<&GlobalTransform>();
            let simulation = self.0.world().resource::<Simulation>();
            let mut movers = simulation.query_filtered::<&Position, pm::With<Mover>>();
            digest(
                self.1,
                drawn.iter(self.0.world()),
                movers.iter(simulation).map(|at| at.0),
            )
        }
    }
}

/// It does nothing about the view, which only the checksum knows of.
mod all_in_bevy {
    use super::*;

    #[derive(Component)]
    struct Mover;

    fn drive(mut movers: Query<&mut Transform, With<Mover>>, frame: Res<Frame>) {
        (movers.iter_mut()).for_each(|mut it| it.translation.x = moved(it.translation.x, frame.0));
    }

    pub struct Game {
        app: App,
        scene: Scene,
        /// Tree by tree, and row by row.
        entities: Vec<Entity>,
    }

    pub fn game(scene: Scene) -> Game {
        let (mut app, mut entities) = (new_app(), Vec::new());
        let world = app.add_systems(Update, drive).world_mut();
        for (at, moves) in scene.roots() {
            let root = entities.len();
            entities.push(world.spawn(root_transform(at)).id());
            if moves {
                world.entity_mut(entities[root]).insert(Mover);
            }
            for (node, &parent) in (1..).zip(scene.parents) {
                let part = (part_transform(node), ChildOf(entities[root + parent]));
                entities.push(world.spawn(part).id());
            }
        }
        Game {
            app,
            scene,
            entities,
        }
    }

    impl Workload for Game {
        fn run(&mut self) {
            run_frame(&mut self.app);
        }

        fn runs_per_sample(&self) -> u64 {
            FRAMES
        }

        fn checksum(&mut self) -> u64 {
            let mut movers = (self.app.world_mut()).query_filtered::<&Transform, With<Mover>>();
            let (world, scene) = (self.app.world(), self.scene);
            let left = scene.view_start(world.resource::<Frame>().0) * scene.nodes();
            let rows = self
                .entities
                .chunks(COLUMNS * scene.nodes())
                .take(scene.view_rows());
            let in_view = rows.flat_map(|row| &row[left..][..VIEW_COLUMNS * scene.nodes()]);
            let movers = movers
                .iter(world)
                .map(|it| it.translation.truncate().into());
            digest(
                scene,
                in_view.map(|&it| world.get(it).expect("it has one")),
                movers,
            )
        }
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (shape, parents) in [("flat", &[][..]), ("trees of 10", TREE)] {
        for (view, pans, is_busy_in_view) in [
            ("still view", false, false),
            ("panning view", true, false),
            ("panning, all movers in view", true, true),
        ] {
            let scene = Scene {
                parents,
                pans,
                is_busy_in_view,
            };
            let case = Case::new(format!("{shape}: {view}"))
                .contender(PLUGIN, move || {
                    Box::new(with_plugin::game(scene, with_plugin::cull_edges(scene)))
                })
                .contender(WHOLE_VIEW, move || {
                    Box::new(with_plugin::game(
                        scene,
                        with_plugin::cull_whole_view(scene),
                    ))
                })
                .contender(BEVY, move || Box::new(all_in_bevy::game(scene)));
            report.time(&case.target(Target::speed_at_least(10.0, PLUGIN, BEVY)));
        }
    }
    report.finish()
}
