//! One world that runs a plan, under one setting.

use fastrand::Rng;
use pagemark::{Threading, inspect::Inspector, prelude::*};
use pagemark_benches::harness::Workload;

use super::plan::{Plan, Writes};

/// A component of 12 bytes, under one of the settings.
pub trait Subject: Component + Default {
    fn number(&self) -> u32;

    fn step(&mut self);

    /// Adds `read`, which compiles only for a tracked type.
    fn add_reader(schedule: &mut Schedule);
}

#[derive(Component)]
#[component(change = "none")]
struct Marker;

/// What the next frame is to do.
#[derive(Resource, Default)]
struct Orders {
    points: Vec<Entity>,
    /// For each row that a loop visits, whether to write it.
    flags: Vec<bool>,
    movers: Vec<Entity>,
}

#[derive(Resource, Default)]
pub struct Found(u64);

fn write_points<T: Subject>(orders: Res<Orders>, mut all: Query<&mut T>) {
    for &entity in &orders.points {
        all.get_mut(entity).unwrap().step();
    }
}

fn write_flagged<T: Subject>(orders: Res<Orders>, mut all: Query<&mut T>) {
    all.iter_mut().enumerate().for_each(|(row, mut value)| {
        if orders.flags[row] {
            value.step();
        }
    });
}

fn write_everything<T: Subject>(mut all: Query<&mut T>) {
    all.iter_mut().for_each(|mut value| value.step());
}

fn move_rows(world: &mut World) {
    world.resource_scope(|world, orders: Mut<Orders>| {
        for &entity in &orders.movers {
            let mut entity = world.entity_mut(entity);
            if entity.contains::<Marker>() {
                entity.remove::<Marker>();
            } else {
                entity.insert(Marker);
            }
        }
    });
}

pub fn read<T: Subject + Tracked>(changed: Query<&T, Changed<T>>, mut found: ResMut<Found>) {
    let numbers = changed.iter().map(|value| u64::from(value.number()));
    found.0 += numbers.sum::<u64>();
}

pub struct Scene<T> {
    plan: Plan,
    pub world: World,
    schedule: Schedule,
    entities: Vec<Entity>,
    random: Rng,
    subject: std::marker::PhantomData<T>,
}

impl<T: Subject> Scene<T> {
    pub fn new(plan: Plan) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        let entities = world
            .spawn_batch((0..plan.rows).map(|_| T::default()))
            .collect();
        world.init_resource::<Orders>();
        world.init_resource::<Found>();
        schedule.set_threading(Threading::Never);
        match plan.writes {
            Writes::Nothing => {}
            Writes::Points(_) => _ = schedule.add_systems(write_points::<T>),
            Writes::Loop(_) => _ = schedule.add_systems(write_flagged::<T>),
            Writes::Everything => _ = schedule.add_systems(write_everything::<T>),
        }
        if plan.moves != 0 {
            schedule.add_systems(move_rows);
        }
        (0..plan.readers).for_each(|_| T::add_reader(&mut schedule));
        let mut scene = Self {
            plan,
            world,
            schedule,
            entities,
            random: Rng::with_seed(9),
            subject: std::marker::PhantomData,
        };
        // Everything is new to a reader's first run.
        scene.prepare();
        scene.run();
        scene
    }

    /// Runs so many frames under a new inspector.
    pub fn watch(&mut self, frames: usize) -> Inspector {
        let mut inspector = Inspector::new(&mut self.world);
        for _ in 0..frames {
            self.prepare();
            self.run();
            inspector.sample(&self.world);
        }
        inspector
    }
}

impl<T: Subject> Workload for Scene<T> {
    fn prepare(&mut self) {
        let (Plan { rows, moves, .. }, random) = (self.plan, &mut self.random);
        let mut orders = Orders::default();
        match self.plan.writes {
            Writes::Points(runs) => {
                let runs = runs.draw(rows, random);
                orders
                    .points
                    .extend(runs.flat_map(|run| &self.entities[run]));
            }
            Writes::Loop(runs) => {
                orders.flags.resize(rows, false);
                runs.draw(rows, random)
                    .for_each(|run| orders.flags[run].fill(true));
            }
            Writes::Nothing | Writes::Everything => {}
        }
        orders
            .movers
            .extend((0..moves).map(|_| self.entities[random.usize(..rows)]));
        self.world.insert_resource(orders);
    }

    fn run(&mut self) {
        self.schedule.run(&mut self.world);
    }

    fn checksum(&mut self) -> u64 {
        let some = self.entities.iter().step_by(self.plan.rows.div_ceil(64));
        let numbers = some.map(|&entity| u64::from(self.world.get::<T>(entity).unwrap().number()));
        self.world.resource::<Found>().0 + numbers.sum::<u64>()
    }

    fn repeatable(&self) -> bool {
        self.plan.writes == Writes::Nothing && self.plan.moves == 0
    }
}
