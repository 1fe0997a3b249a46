//! A type of each kind, random edits of them, and the formats to try.

use bincode::Options;
use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::snapshot::{LoadError, Registry, Schema};
use pagemark_tests::heap::bytes_asked;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(change = "indexed", page = 16, history)]
pub struct Place(pub i32, pub i32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(history = "fields")]
pub struct Label {
    pub text: String,
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "none")]
pub struct Flag;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(storage = "SparseSet", history)]
pub struct Follows(pub Entity);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[resource(history)]
pub struct Score(pub u64);

pub struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Place>("place");
        types.component::<Label>("label");
        types.component::<Flag>("flag");
        types.component::<Follows>("follows");
        types.resource::<Score>("score");
        types.component::<Score>("score");
        types.wait_changed::<Place>("moved");
        types.wait_key::<Place>("arrived");
        types.wait_resource::<Score>("scored");
    }
}

pub fn edit(world: &mut World, random: &mut Rng, count: usize) {
    for _ in 0..count {
        let all: Vec<Entity> = world.query::<Entity>().iter(world).collect();
        let (number, choice) = (random.i32(..), random.u8(..14));
        let Some(&target) = random.choice(&all).filter(|_| choice > 2) else {
            match choice {
                0 => world.spawn_empty(),
                1 => world.spawn((Flag, Place(number, 1))),
                _ => world.spawn(Place(number, 2)),
            };
            continue;
        };
        let text = number.to_string();
        let mut entity = world.entity_mut(target);
        match choice {
            3 | 4 => entity.despawn(),
            5 => _ = entity.insert(Label { text }),
            6 => _ = entity.insert((Flag, Score(7))),
            7 => _ = entity.insert(Follows(all[0])),
            8 => _ = entity.insert(Place(number, 3)),
            9 => _ = entity.remove::<Place>(),
            10 => _ = entity.remove::<(Flag, Follows)>(),
            11 => _ = entity.remove::<(Label, Score)>(),
            12 => world.insert_resource(Score(random.u64(..))),
            _ => _ = world.remove_resource::<Score>(),
        }
    }
}

/// Its wait and its writes depend on who it is, the round, and what woke it.
pub fn wander(
    turn: Turn<Label>,
    mut places: Query<(Entity, &mut Place)>,
    mut labels: Query<&mut Label>,
) -> Wait {
    let mut label = labels.get_mut(turn.entity()).unwrap();
    label.text = format!("{} {:?}", turn.round(), turn.woken_by());
    let mut random = Rng::with_seed(turn.entity().to_bits() ^ turn.round() << 8);
    let all: Vec<Entity> = places.iter().map(|row| row.0).collect();
    if let Some(&moved) = random.choice(&all) {
        *places.get_mut(moved).unwrap().1 = Place(random.i32(0..4), 0);
    }
    (0..random.u8(1..4)).fold(Wait::forever(), |wait, _| {
        wait.or(match (random.u8(..4), random.choice(&all)) {
            (0, Some(&watched)) => Wait::changed::<Place>(watched),
            (1, _) => Wait::key(Place(random.i32(0..4), 0)),
            (2, _) => Wait::resource::<Score>(),
            _ => Wait::rounds(random.u64(..6)),
        })
    })
}

/// All that queries can see, in their order.
pub fn describe(world: &World) -> Vec<String> {
    type Row<'a> = (
        Entity,
        Option<&'a Place>,
        Option<&'a Label>,
        Has<Flag>,
        Option<&'a Follows>,
        Option<&'a Score>,
    );
    let mut followers = world.query_filtered::<Entity, With<Follows>>();
    let followers: Vec<_> = followers.iter(world).collect();
    (world.query::<Row>().iter(world))
        .map(|row| format!("{row:?}"))
        .chain([format!("{followers:?} {:?}", world.get_resource::<Score>())])
        .collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Bincode,
    Postcard,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Json, Self::Bincode, Self::Postcard];

    pub fn save<S: Schema>(self, world: &World) -> Vec<u8> {
        let snapshot = world.snapshot::<S>().unwrap();
        match self {
            Self::Json => serde_json::to_vec(&snapshot).unwrap(),
            Self::Bincode => bincode::serialize(&snapshot).unwrap(),
            Self::Postcard => postcard::to_allocvec(&snapshot).unwrap(),
        }
    }

    pub fn load<S: Schema>(self, bytes: &[u8]) -> Result<World, LoadError> {
        let options = bincode::options().with_fixint_encoding();
        match self {
            Self::Json => S::load(&mut serde_json::Deserializer::from_slice(bytes)),
            Self::Bincode => S::load(&mut bincode::Deserializer::from_slice(bytes, options)),
            Self::Postcard => S::load(&mut postcard::Deserializer::from_bytes(bytes)),
        }
    }

    pub fn copy<S: Schema>(self, world: &World) -> World {
        self.load::<S>(&self.save::<S>(world)).unwrap()
    }
}

/// Any bytes give an error, or a world that can be played, rewound and saved again.
pub fn assert_refused_or_whole(format: Format, file: &[u8]) {
    let (outcome, bytes) = bytes_asked(|| format.load::<Game>(file));
    // Serde trusts a list's count up to a megabyte, and our lists nest three deep.
    assert!(bytes < (4 << 20) + 200 * file.len(), "{bytes}");
    let Ok(mut world) = outcome else { return };
    let saved = format.save::<Game>(&world);
    assert_eq!(
        format.save::<Game>(&format.load::<Game>(&saved).unwrap()),
        saved
    );

    world.add_actor(wander);
    let (start, mut random) = (world.checkpoint(), Rng::with_seed(file.len() as u64));
    for _ in 0..3 {
        world.run_round();
        edit(&mut world, &mut random, 7);
    }
    assert_eq!(describe(&format.copy::<Game>(&world)), describe(&world));
    world.rewind(start).unwrap();
    let ids = |world: &World| Vec::from_iter(world.query::<Entity>().iter(world));
    assert_eq!(ids(&world), ids(&format.load::<Game>(&saved).unwrap()));
}
