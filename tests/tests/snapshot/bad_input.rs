//! Files that no world wrote.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::snapshot::{LoadError, Loaded, Registry, Schema};
use pagemark_tests::{for_each_seed, heap::bytes_asked, ledger};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::scene::*;

fn id(index: u64, generation: u64) -> u64 {
    index << 32 | generation
}

fn entity(index: u64, generation: u64) -> Entity {
    Entity::from_bits(id(index, generation))
}

/// Entities 0 and 1 have a `Place`, 0 follows 1, and 2 is free.
fn valid() -> Value {
    let mut world = World::new();
    let [a, b, c] = [0, 1, 2].map(|x| world.spawn(Place(x, 0)).id());
    world.entity_mut(a).insert(Follows(b));
    world.despawn(c);
    world.insert_resource(Score(5));
    serde_json::to_value(world.snapshot::<Game>().unwrap()).unwrap()
}

#[track_caller]
fn refusal(path: &str, value: Value) -> LoadError {
    let mut file = valid();
    *file.pointer_mut(path).unwrap() = value;
    Game::load(&file).unwrap_err()
}

#[test]
fn the_header_is_checked_first() {
    for foreign in [
        json!(["bookmark", 1]),
        json!(["pagemark", 0]),
        json!([1, 2]),
        json!({}),
        json!([]),
    ] {
        let error = Game::load(foreign).unwrap_err();
        assert!(matches!(error, LoadError::NotASnapshot { .. }), "{error}");
    }
    let newer = Game::load(json!(["pagemark", 2, "anything"])).unwrap_err();
    assert!(matches!(newer, LoadError::Newer { version: 2, .. }));

    let bytes = bincode::serialize(&("pagemark", 7_u32)).unwrap();
    let error = bincode::deserialize::<Loaded<Game>>(&bytes).unwrap_err();
    assert!(error.to_string().contains("version 7"), "{error}");
}

#[test]
fn an_unknown_name_is_given_in_every_format() {
    for path in ["/2/tables/1/components/0", "/3/0/0", "/4/0/0", "/5/0/0"] {
        let error = refusal(path, json!("mana"));
        assert!(matches!(error, LoadError::UnknownType { name, .. } if name == "mana"));
    }

    struct Nothing;
    impl Schema for Nothing {
        fn register(_: &mut impl Registry) {}
    }
    let world = Game::load(valid()).unwrap();
    for format in Format::ALL {
        let error = format.load::<Nothing>(&format.save::<Game>(&world));
        assert!(matches!(error, Err(LoadError::UnknownType { name, .. }) if name == "place"));
    }
}

#[test]
fn an_index_cannot_appear_twice() {
    for (path, value, entity) in [
        ("/2/tables/1/entities/1", json!(id(0, 1)), entity(0, 1)),
        ("/2/tables/0/entities", json!([id(1, 9)]), entity(1, 1)),
        ("/2/free/0", json!(id(1, 2)), entity(1, 2)),
        ("/2/free", json!([id(2, 2), id(2, 3)]), entity(2, 3)),
        ("/2/retired", json!([2]), entity(2, u32::MAX.into())),
        ("/4/0/1", json!([[1, 1], [1, 1]]), entity(0, 1)),
    ] {
        let error = refusal(path, value);
        assert!(matches!(error, LoadError::RepeatedId { entity: found, .. } if found == entity));
    }
}

#[test]
fn each_contradiction_is_named() {
    let table = json!({ "components": ["place"], "entities": [] });
    let twice = json!([["score", 1], ["score", 2]]);
    for (path, value, cause) in [
        ("/2/tables", json!([]), "first table"),
        ("/2/tables/0", table, "first table"),
        ("/2/tables/1/components", json!([]), "appears twice"),
        ("/2/tables/1/components", json!(["flag", "flag"]), "twice"),
        (
            "/2/tables/1/components/0",
            json!("follows"),
            "\"place\" has more",
        ),
        ("/2/tables/1/entities/0", json!(id(5, 0)), "an entity id"),
        ("/2/retired", json!([4]), "retired index 4 is beyond"),
        ("/3", json!([]), "\"place\" are missing"),
        ("/3/0/1", json!([[0, 0]]), "\"place\" has fewer"),
        ("/3/0/1", json!([[0, 0], [0, 0], [0, 0]]), "has more"),
        ("/3/0/1/1", json!("here"), "the values of \"place\""),
        ("/3/0", json!(["place"]), "a name and its values"),
        ("/4/0/1/0/0", json!(id(2, 2)), "2v2, which is not alive"),
        ("/5", twice, "\"score\" appear twice"),
    ] {
        let message = refusal(path, value).to_string();
        assert!(message.contains(cause), "{path}: {message}");
    }
}

#[test]
fn a_large_id_allocates_nothing() {
    let far = u64::from(u32::MAX - 1);
    for path in ["/2/tables/1/entities/0", "/2/free/0"] {
        let (error, bytes) = bytes_asked(|| refusal(path, json!(id(far, 1))));
        let entity = entity(far, 1);
        assert!(matches!(error, LoadError::IdOutOfRange { entity: found, .. } if found == entity));
        assert!(bytes < 100_000, "{bytes}");
    }
}

#[test]
fn rows_of_a_large_type_are_not_allocated_before_they_are_read() {
    #[derive(Component, Serialize, Deserialize)]
    struct Chunk([[u64; 32]; 32]);

    struct Chunks;
    impl Schema for Chunks {
        fn register(types: &mut impl Registry) {
            types.component::<Chunk>("place");
        }
    }

    let mut file = valid();
    file[2]["tables"][1]["entities"] = (0..10_000).map(|index| id(index, 1)).collect();
    file[2]["free"] = json!([]);
    let (error, bytes) = bytes_asked(|| Chunks::load(&file).unwrap_err());
    assert!(matches!(error, LoadError::Unreadable { name: Some(name), .. } if name == "place"));
    assert!(bytes < 10 * file.to_string().len(), "{bytes}");
}

fn random_file(format: Format, random: &mut Rng) -> Vec<u8> {
    let mut world = World::new();
    edit(&mut world, random, 40);
    world.add_actor(wander);
    (0..random.u8(..12)).for_each(|_| _ = world.step_turn());
    format.save::<Game>(&world)
}

#[test]
fn every_truncation_is_an_error() {
    for format in Format::ALL {
        let file = random_file(format, &mut Rng::with_seed(3));
        for length in 0..file.len() {
            let error = format.load::<Game>(&file[..length]).unwrap_err();
            match error {
                // Within the magic word.
                LoadError::NotASnapshot { .. } => assert!(length < 16, "{error}"),
                _ => assert!(matches!(error, LoadError::Unreadable { .. }), "{error}"),
            }
        }
    }
}

#[test]
fn damage_gives_an_error_or_a_whole_world() {
    for_each_seed(10, |mut random| {
        for format in Format::ALL {
            let file = random_file(format, &mut random);
            for _ in 0..100 {
                let (mut file, at) = (file.clone(), random.usize(..file.len()));
                match random.u8(..3) {
                    0 => file[at] ^= 1 << random.u8(..8),
                    1 => file[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                    _ => _ = file.remove(at),
                }
                assert_refused_or_whole(format, &file);
            }
        }
    });
}

#[test]
fn a_failed_load_drops_each_value_once() {
    #[derive(Component, Serialize, Deserialize)]
    #[expect(dead_code, reason = "the token is only dropped")]
    struct Counted(
        i32,
        i32,
        #[serde(skip, default = "ledger::Token::issue")] ledger::Token,
    );

    struct Counting;
    impl Schema for Counting {
        fn register(types: &mut impl Registry) {
            types.component::<Counted>("place");
        }
    }

    let mut half = valid();
    half[3][0][1][1] = json!(null);
    for file in [half, valid()] {
        ledger::reset();
        assert!(Counting::load(&file).is_err());
        assert!(ledger::Token::issue().serial() > 0);
        assert_eq!(ledger::live(), [0_usize; 0]);
    }
}
