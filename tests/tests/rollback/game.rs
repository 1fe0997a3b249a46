//! A game that leans on everything a rewind must restore.
//!
//! Heroes walk round a ring and lay mines. Sentries are actors that watch the heroes. Each reader
//! folds what it sees, in order, into the `Diary`, so that a missed or repeated sight shows.

use pagemark::checksum::Checksums;
use pagemark::prelude::*;
use pagemark::snapshot::{Registry, Schema};
use serde::{Deserialize, Serialize};

const RING: u8 = 12;

#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(history)]
#[index]
pub struct Cell(pub u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(history = "fields")]
pub struct Hero {
    player: usize,
    #[index(ordered)]
    pub wounds: u32,
    heat: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(history)]
struct Mine {
    fuse: u8,
}

/// It has no history, as it is only inserted and removed.
#[derive(Component, Serialize, Deserialize)]
struct Armed;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(storage = "SparseSet", history)]
struct Stunned(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(history)]
struct Sentry {
    hero: Entity,
    turns: u64,
}

#[derive(Message)]
struct Blast(u8);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(history)]
pub struct Clock(pub usize);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(history)]
struct Alarm(u32);

/// How often each [`Sight`] was seen, and a digest of all that was.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(history)]
pub struct Diary {
    pub sights: [u32; 7],
    digest: u64,
}

enum Sight {
    Added,
    Changed,
    Removed,
    Message,
    Condition,
    Index,
    Turn,
}

impl Diary {
    fn note(&mut self, sight: Sight, what: u64) {
        self.sights[sight as usize] += 1;
        self.digest = (self.digest.rotate_left(7) ^ what).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

#[derive(Resource)]
struct Inputs(Vec<u8>);

/// It counts replays too, and nothing depends on it.
#[derive(Resource, Default)]
pub struct Runs(pub usize);

fn walk(
    inputs: Res<Inputs>,
    mut heroes: Query<(Entity, &mut Hero, &mut Cell), Without<Stunned>>,
    mut commands: Commands,
) {
    for (id, mut hero, mut cell) in &mut heroes {
        match inputs.0[hero.player] % 6 {
            1 => cell.0 = (cell.0 + 1) % RING,
            2 => cell.0 = (cell.0 + RING - 1) % RING,
            3 => _ = commands.spawn((Mine { fuse: 3 + cell.0 }, cell.clone())),
            4 if hero.heat > 2.0 => {
                *hero.fields().heat() *= 0.1;
                commands.spawn(Sentry { hero: id, turns: 0 });
            }
            _ => *hero.fields().heat() += 0.3,
        }
    }
}

fn arm(new: Query<Entity, Added<Mine>>, mut diary: ResMut<Diary>, mut commands: Commands) {
    for mine in &new {
        diary.note(Sight::Added, mine.to_bits());
        commands.entity(mine).insert(Armed);
    }
}

fn burn(
    mut mines: Query<(Entity, &mut Mine, &Cell), With<Armed>>,
    mut blasts: MessageWriter<Blast>,
    mut commands: Commands,
) {
    for (id, mut mine, cell) in &mut mines {
        mine.fuse -= 1;
        if mine.fuse == 0 {
            blasts.write(Blast(cell.0));
            commands.entity(id).despawn();
        }
    }
}

fn wound(
    mut blasts: MessageReader<Blast>,
    cells: Index<Cell, With<Hero>>,
    mut heroes: Query<&mut Hero>,
    (mut diary, mut alarm): (ResMut<Diary>, ResMut<Alarm>),
    mut commands: Commands,
) {
    for &Blast(cell) in blasts.read() {
        diary.note(Sight::Message, cell.into());
        for hero in cells.get(&Cell(cell)) {
            *heroes.get_mut(hero).unwrap().fields().wounds() += 1;
            commands.entity(hero).insert(Stunned(2));
            alarm.0 += 1;
        }
    }
}

fn recover(mut stunned: Query<(Entity, &mut Stunned)>, mut commands: Commands) {
    for (hero, mut stun) in &mut stunned {
        match stun.0 {
            0 => _ = commands.entity(hero).remove::<Stunned>(),
            _ => stun.0 -= 1,
        }
    }
}

fn observe(
    moved: Query<Entity, Changed<Cell>>,
    mut spent: RemovedComponents<Mine>,
    mut recovered: RemovedComponents<Stunned>,
    mut diary: ResMut<Diary>,
) {
    (moved.iter()).for_each(|id| diary.note(Sight::Changed, id.to_bits()));
    (spent.read().chain(recovered.read())).for_each(|id| diary.note(Sight::Removed, id.to_bits()));
}

fn rank(heroes: Index<Hero>, mut diary: ResMut<Diary>) {
    diary.note(Sight::Condition, 0);
    (heroes.by_wounds().range(1..)).for_each(|id| diary.note(Sight::Index, id.to_bits()));
}

fn tick(mut clock: ResMut<Clock>, mut runs: ResMut<Runs>) {
    clock.0 += 1;
    runs.0 += 1;
}

fn sentry(
    turn: Turn<Sentry>,
    mut sentries: Query<&mut Sentry>,
    mut diary: ResMut<Diary>,
    mut commands: Commands,
) -> Wait {
    let mut sentry = sentries.get_mut(turn.entity()).unwrap();
    diary.note(Sight::Turn, turn.entity().to_bits() ^ turn.round());
    sentry.turns += 1;
    if sentry.turns == 9 {
        commands.entity(turn.entity()).despawn();
    }
    match sentry.turns % 4 {
        0 => Wait::rounds(5),
        1 => Wait::changed::<Cell>(sentry.hero),
        2 => Wait::resource::<Alarm>().or(Wait::rounds(11)),
        _ => Wait::key::<Cell>(Cell(turn.round() as u8 % RING)).or(Wait::rounds(14)),
    }
}

pub struct Game {
    pub schedule: Schedule,
}

impl Game {
    pub fn world(players: usize) -> World {
        let mut world = World::new();
        for player in 0..players {
            let (wounds, heat) = (0, 0.0);
            world.spawn((
                Hero {
                    player,
                    wounds,
                    heat,
                },
                Cell(player as u8 * 2),
            ));
        }
        world.init_resource::<Clock>();
        world.init_resource::<Alarm>();
        world.init_resource::<Diary>();
        world
    }

    /// Some readers come before their writers, or sleep, so that news is unread at every checkpoint.
    pub fn lagging(world: &mut World) -> Self {
        let now_and_then = |clock: Res<Clock>| clock.0.is_multiple_of(3);
        let rank = rank.run_if(resource_changed::<Alarm>);
        let observe = observe.run_if(now_and_then);
        let mut game = Self::without_systems(world);
        (game.schedule).add_systems((rank, observe, arm, wound, walk, burn, recover, tick).chain());
        game
    }

    /// Every reader comes after its writers, so nothing is unread between frames.
    pub fn prompt(world: &mut World) -> Self {
        let rank = rank.run_if(resource_changed::<Alarm>);
        let mut game = Self::without_systems(world);
        (game.schedule).add_systems((walk, arm, burn, wound, recover, rank, observe, tick).chain());
        game
    }

    fn without_systems(world: &mut World) -> Self {
        world.init_resource::<Runs>();
        world.add_actor(sentry);
        let mut schedule = Schedule::rewindable();
        schedule.allow_without_history::<Runs>();
        Self { schedule }
    }

    pub fn advance(&mut self, world: &mut World, inputs: impl IntoIterator<Item = u8>) {
        world.insert_resource(Inputs(inputs.into_iter().collect()));
        self.schedule.run(world);
        world.run_round();
        world.clear_trackers();
    }

    pub fn checksums() -> Checksums {
        (Checksums::new().component::<Hero>("hero"))
            .component::<Cell>("cell")
            .component::<Mine>("mine")
            .component::<Armed>("armed")
            .component::<Stunned>("stunned")
            .component::<Sentry>("sentry")
            .resource::<Clock>("clock")
            .resource::<Alarm>("alarm")
            .resource::<Diary>("diary")
    }

    /// The whole state, with row order and the id allocator.
    pub fn save(world: &World) -> String {
        serde_json::to_string(&world.snapshot::<Self>().unwrap()).unwrap()
    }
}

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Hero>("hero");
        types.component::<Cell>("cell");
        types.component::<Mine>("mine");
        types.component::<Armed>("armed");
        types.component::<Stunned>("stunned");
        types.component::<Sentry>("sentry");
        types.resource::<Clock>("clock");
        types.resource::<Alarm>("alarm");
        types.resource::<Diary>("diary");
        types.wait_changed::<Cell>("moved");
        types.wait_key::<Cell>("entered");
        types.wait_resource::<Alarm>("alarmed");
        types.skip::<Inputs>();
        types.skip::<Runs>();
    }
}
