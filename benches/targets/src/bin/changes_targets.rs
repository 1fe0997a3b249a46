//! Prints the target table of `QueryChanges`: keeping a buffer current, against copying every row.

use std::process::ExitCode;

use pagemark::all::*;
use pagemark_harness::{Case, FLOOR, Report, Workload, memory::bytes_freed_by};

const ROWS: usize = 1_000_000;
const FOLLOWING: &str = "QueryChanges";
const COPYING: &str = "every row";

#[derive(Component, Clone, Copy, Default)]
#[component(change = "indexed")]
struct Transform([u32; 8]);

/// The entity's place in the buffer. A spawn takes that of the despawn before it, so no contender
/// spends time on handing out slots.
#[derive(Component)]
#[component(change = "indexed")]
struct Slot(u32);

#[derive(Resource)]
struct Buffer(Vec<Transform>);

fn follow(changes: QueryChanges<(&Transform, &Slot)>, mut buffer: ResMut<Buffer>) {
    let buffer = &mut buffer.0[..];
    std::hint::black_box(changes.left().max());
    for rows in [changes.entered(), changes.updated()] {
        for (_, (transform, slot)) in rows {
            buffer[slot.0 as usize] = *transform;
        }
    }
}

fn copy_all(all: Query<(&Transform, &Slot)>, mut buffer: ResMut<Buffer>) {
    let buffer = &mut buffer.0[..];
    (all.iter()).for_each(|(transform, slot)| buffer[slot.0 as usize] = *transform);
}

/// What happens in a frame.
#[derive(Clone, Copy)]
struct Edits {
    writes: usize,
    replaced: usize,
}

impl Edits {
    /// The slots that are written, and those whose entities are replaced.
    fn slots(self, frame: u32) -> [Vec<usize>; 2] {
        const PRIME_STRIDE: usize = 611_953;
        let first = frame as usize * (self.writes + self.replaced);
        let mut slots = (first..).map(|step| step * PRIME_STRIDE % ROWS);
        let written = match self.writes {
            ROWS => (0..ROWS).collect(),
            count => slots.by_ref().take(count).collect(),
        };
        [written, slots.take(self.replaced).collect()]
    }
}

fn digest(buffer: &[Transform]) -> u64 {
    let weighted = (1..).zip(buffer).map(|(n, it)| n * u64::from(it.0[0]));
    weighted.fold(0, u64::wrapping_add)
}

struct Scene {
    world: World,
    /// By slot.
    entities: Vec<Entity>,
    system: SystemId,
    edits: Edits,
    frame: u32,
}

impl Scene {
    fn new<M>(edits: Edits, system: impl IntoSystem<(), (), M>) -> Self {
        let mut world = World::new();
        world.insert_resource(Buffer(vec![Transform::default(); ROWS]));
        let rows = (0..ROWS as u32).map(|slot| (Transform::default(), Slot(slot)));
        let mut scene = Self {
            entities: world.spawn_batch(rows).collect(),
            system: world.register_system(system),
            world,
            edits,
            frame: 0,
        };
        scene.run();
        scene
    }
}

impl Workload for Scene {
    fn prepare(&mut self) {
        self.frame += 1;
        let (world, value) = (&mut self.world, Transform([self.frame; 8]));
        let [written, replaced] = self.edits.slots(self.frame);
        world.clear_trackers();
        for slot in written {
            *world.get_mut(self.entities[slot]).expect("it has one") = value;
        }
        for slot in replaced {
            world.despawn(self.entities[slot]);
            self.entities[slot] = world.spawn((value, Slot(slot as u32))).id();
        }
    }

    fn run(&mut self) {
        (self.world.run_system(self.system)).expect("it is registered");
    }

    fn checksum(&mut self) -> u64 {
        digest(&self.world.resource::<Buffer>().0)
    }
}

/// Plain arrays, and a ready list of the rows that changed.
struct Floor {
    rows: Vec<Transform>,
    slots: Vec<u32>,
    buffer: Vec<Transform>,
    changed: Vec<usize>,
    edits: Edits,
    frame: u32,
}

impl Floor {
    fn new(edits: Edits) -> Self {
        Self {
            rows: vec![Transform::default(); ROWS],
            slots: (0..ROWS as u32).collect(),
            buffer: vec![Transform::default(); ROWS],
            changed: Vec::new(),
            edits,
            frame: 0,
        }
    }
}

impl Workload for Floor {
    fn prepare(&mut self) {
        self.frame += 1;
        self.changed = self.edits.slots(self.frame).concat();
        (self.changed.iter()).for_each(|&row| self.rows[row] = Transform([self.frame; 8]));
    }

    fn run(&mut self) {
        let buffer = &mut self.buffer[..];
        if self.changed.len() >= ROWS {
            (self.rows.iter().zip(&self.slots)).for_each(|(row, &at)| buffer[at as usize] = *row);
        } else {
            (self.changed.iter())
                .for_each(|&row| buffer[self.slots[row] as usize] = self.rows[row]);
        }
    }

    fn checksum(&mut self) -> u64 {
        digest(&self.buffer)
    }
}

/// What a reader keeps for each entity, once a run has found nothing.
fn bytes_each<P: SystemParam + 'static>(lives: usize) -> f64 {
    let (mut world, mut entities) = (World::new(), Vec::new());
    for _ in 0..lives {
        entities.drain(..).for_each(|it| _ = world.despawn(it));
        entities.extend(world.spawn_batch((0..ROWS).map(|_| Transform::default())));
    }
    let mut state = SystemState::<P>::new(&mut world);
    (0..2).for_each(|_| assert!(state.get_mut(&mut world).is_ok()));
    bytes_freed_by(state) as f64 / ROWS as f64
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    for (name, writes, replaced, factor) in [
        (
            "1,000 writes, 100 spawns and despawns",
            1_000,
            100,
            Some(10.0),
        ),
        ("a tenth changed", ROWS / 10, 0, None),
        ("all changed", ROWS, 0, Some(0.7)),
    ] {
        let edits = Edits { writes, replaced };
        let case = Case::new(format!("a buffer of 1M: {name}"))
            .contender(FOLLOWING, move || Box::new(Scene::new(edits, follow)))
            .contender(COPYING, move || Box::new(Scene::new(edits, copy_all)))
            .contender(FLOOR, move || Box::new(Floor::new(edits)));
        report.time(&match factor {
            Some(factor) => case.speed_beside_floor(factor, FOLLOWING, COPYING),
            None => case,
        });
    }
    for lives in [1, 2, 10] {
        let name = format!("memory: bits an entity of QueryChanges, each id at generation {lives}");
        report.figure(&name, None, || {
            8.0 * bytes_each::<QueryChanges<&Transform>>(lives)
        });
    }
    let name = "memory: bytes an entity of ValueChanges, for a 32-byte value";
    report.figure(name, None, || bytes_each::<ValueChanges<Transform>>(1));
    report.finish()
}
