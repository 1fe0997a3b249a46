//! What each format makes of changed types and of serde's attributes, as `docs/snapshots.md` says.

use std::{collections::BTreeMap, fmt::Debug, marker::PhantomData};

use pagemark::prelude::*;
use pagemark::snapshot::{Loaded, Registry, Schema};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use Outcome::*;

trait Value: Serialize + DeserializeOwned + Clone + Debug + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Clone + Debug + Send + Sync + 'static> Value for T {}

#[derive(Component, Serialize, Deserialize)]
#[serde(transparent)]
struct Holder<T>(T);

struct Only<T>(PhantomData<T>);

impl<T: Value> Schema for Only<T> {
    fn register(types: &mut impl Registry) {
        types.component::<Holder<T>>("held");
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Outcome<T> {
    Loads(T),
    /// With whether the error names the type.
    NotSaved(bool),
    NotLoaded,
}

/// What `value` comes back as in JSON, bincode, postcard, and MessagePack without and with names.
fn reload<Old: Value, New: Value>(value: Old) -> [Outcome<New>; 5] {
    let mut world = World::new();
    let entity = world.spawn(Holder(value)).id();
    let snapshot = world.snapshot::<Only<Old>>().unwrap();
    macro_rules! through {
        ($save:path, $load:path) => {
            match $save(&snapshot).map_err(|error| error.to_string()) {
                Err(error) => NotSaved(error.contains("\"held\"") && error.contains("Holder<")),
                Ok(file) => $load(&file).map_or(NotLoaded, |loaded: Loaded<Only<New>>| {
                    let world = loaded.into_world();
                    Loads(world.get::<Holder<New>>(entity).unwrap().0.clone())
                }),
            }
        };
    }
    [
        through!(serde_json::to_vec, serde_json::from_slice),
        through!(bincode::serialize, bincode::deserialize),
        through!(postcard::to_allocvec, postcard::from_bytes),
        through!(rmp_serde::to_vec, rmp_serde::from_slice),
        through!(rmp_serde::to_vec_named, rmp_serde::from_slice),
    ]
}

/// Each format's outcome in a word, where `right` should come back.
fn verdicts<Old: Value, New: Value + PartialEq>(value: Old, right: New) -> String {
    let words = reload::<Old, New>(value).map(|outcome| match outcome {
        Loads(found) if found == right => "right",
        Loads(_) => "wrong",
        NotSaved(true) => "named",
        NotSaved(false) => "unsaved",
        NotLoaded => "unloaded",
    });
    words.join(" ")
}

fn round_trip<T: Value + PartialEq>(value: T) -> String {
    verdicts(value.clone(), value)
}

macro_rules! values {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

#[test]
fn a_changed_number_can_load_as_another() {
    let [_, bincode, ..] = reload::<u32, f32>(100);
    assert_eq!(bincode, Loads(1.4e-43));
    let [_, _, postcard, ..] = reload::<u32, i32>(100);
    assert_eq!(postcard, Loads(50));
    assert_eq!(
        verdicts(300_u32, 0_u8),
        "unloaded unloaded unloaded unloaded unloaded"
    );
    assert_eq!(
        verdicts(100_u32, 100_f32),
        "right wrong unloaded right right"
    );
    assert_eq!(verdicts(100_u32, 100_i32), "right right wrong right right");
}

#[test]
fn changed_fields_and_variants_can_load_as_others() {
    values! {
        struct Purse { gold: u32, debt: u32 }
        struct Swapped { debt: u32, gold: u32 }
        struct Shorter { debt: u32 }
        struct Longer { gold: u32, debt: u32, #[serde(default)] gems: u32 }
        struct Renamed { coins: Option<u32>, debt: u32 }
        struct Required { coins: u32, debt: u32 }
        enum Before { Sword, Bow }
        enum After { Axe, Sword, Bow }
    }
    let (gold, debt) = (500, 0);
    let purse = || Purse { gold, debt };
    assert_eq!(
        verdicts(purse(), Swapped { debt, gold }),
        "right wrong wrong wrong right"
    );
    assert_eq!(
        verdicts(purse(), Shorter { debt }),
        "right wrong wrong unloaded right"
    );
    assert_eq!(
        verdicts(
            purse(),
            Longer {
                gold,
                debt,
                gems: 0
            }
        ),
        "right unloaded unloaded right right"
    );
    assert_eq!(
        verdicts(Before::Bow, After::Bow),
        "right wrong wrong right right"
    );

    assert_eq!(
        verdicts(purse(), Required { coins: gold, debt }),
        "unloaded right right right unloaded"
    );

    let [json, .., named] = reload::<_, Renamed>(purse());
    let lost = Loads(Renamed { coins: None, debt });
    assert_eq!([json, named], [lost.clone(), lost]);
}

#[test]
fn a_format_that_has_lost_its_place_can_find_it_again() {
    values! {
        struct Short { level: u8 }
        struct Long { level: u8, #[serde(default)] rank: u8 }
        struct Gear {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            hat: Option<u8>,
            level: u8,
            ring: Option<u8>,
        }
    }
    let (level, ring) = (0, Some(0_u8));
    assert_eq!(
        verdicts((Short { level }, ring), (Long { level, rank: 0 }, ring)),
        "right wrong wrong right right"
    );
    assert_eq!(
        round_trip(Gear {
            hat: None,
            level,
            ring
        }),
        "right wrong wrong unloaded right"
    );
}

#[test]
fn null_stands_for_several_values() {
    for odd in [f32::INFINITY, f32::NAN] {
        assert_eq!(reload::<_, f32>(odd)[0], NotLoaded);
        assert_eq!(reload::<_, Option<f32>>(Some(odd))[0], Loads(None));
    }
    assert_eq!(
        round_trip(f32::INFINITY),
        "unloaded right right right right"
    );
    assert_eq!(
        round_trip(Some(f32::INFINITY)),
        "wrong right right right right"
    );
    assert_eq!(
        round_trip(Some(None::<u8>)),
        "wrong right right wrong wrong"
    );
    assert_eq!(round_trip(Some(())), "wrong right right wrong wrong");
}

#[test]
fn skipping_shifts_what_follows() {
    values! {
        enum Mood { #[serde(skip)] Secret, Calm, Angry }
        struct Cached { #[serde(skip)] cache: u8, level: u8 }
        struct Gear {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            left: Option<u8>,
            #[serde(default)]
            right: Option<u8>,
        }
    }
    assert_eq!(
        round_trip(Cached { cache: 0, level: 1 }),
        "right right right right right"
    );
    assert_eq!(round_trip(Mood::Calm), "right wrong wrong right right");
    assert_eq!(round_trip(Mood::Secret), "named named unsaved named named");
    let gear = Gear {
        left: None,
        right: Some(1),
    };
    assert_eq!(round_trip(gear), "right unloaded unloaded wrong right");
}

#[test]
fn some_attributes_need_a_self_describing_format() {
    values! {
        struct Inner { level: u8 }
        struct Flat { #[serde(flatten)] inner: Inner }
        #[serde(untagged)]
        enum Untagged { Level(u8) }
        #[serde(tag = "kind")]
        enum Tagged { Hero { level: u8 } }
    }
    let inner = Inner { level: 1 };
    assert_eq!(
        round_trip(Flat { inner }),
        "right named unsaved right right"
    );
    assert_eq!(
        round_trip(Untagged::Level(1)),
        "right unloaded unloaded right right"
    );
    assert_eq!(
        round_trip(Tagged::Hero { level: 1 }),
        "right unloaded unloaded right right"
    );
}

#[test]
fn json_refuses_a_compound_key_and_the_error_names_the_type() {
    let grid = BTreeMap::from([((1, 2), 3)]);
    assert_eq!(round_trip(grid), "named right right right right");
}
