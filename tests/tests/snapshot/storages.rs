//! Files that were saved before a type's `storage` was changed.

use pagemark::prelude::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_tests::for_each_seed;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::scene::Format;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(change = "indexed", history)]
struct InTable<const N: u8>(String);

#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct InSet<const N: u8>(String);

/// The same three names, stored as in `Before` or in any other way.
struct Stored<A, B, C>(A, B, C);

type Before = Stored<InTable<0>, InTable<1>, InSet<2>>;

trait Saved: Tracked + Serialize + DeserializeOwned {}

impl<T: Tracked + Serialize + DeserializeOwned> Saved for T {}

impl<A: Saved, B: Saved, C: Saved> Schema for Stored<A, B, C> {
    fn register(types: &mut impl Registry) {
        types.component::<A>("a");
        types.component::<B>("b");
        types.component::<C>("c");
    }
}

fn values<T: Saved>(world: &World) -> Vec<(Entity, String)> {
    let mut added = world.query_filtered::<(Entity, &T), Added<T>>();
    let text = |(entity, value)| (entity, serde_json::to_string::<T>(value).unwrap());
    let mut values = Vec::from_iter(added.iter(world).map(text));
    values.sort();
    values
}

fn check<A: Saved, B: Saved, C: Saved>(world: &World) {
    let expected = [
        values::<InTable<0>>,
        values::<InTable<1>>,
        values::<InSet<2>>,
    ]
    .map(|of| of(world));
    for format in Format::ALL {
        let loaded = format.load::<Stored<A, B, C>>(&format.save::<Before>(world));
        let loaded = loaded.unwrap();
        for mut loaded in [format.copy::<Stored<A, B, C>>(&loaded), loaded] {
            let found = [values::<A>, values::<B>, values::<C>].map(|of| of(&loaded));
            assert_eq!(found, expected);
            let all = Vec::from_iter(world.query::<Entity>().iter(world));
            assert_eq!(loaded.despawn_batch(all), world.entity_count() as usize);
            assert_eq!(loaded.entity_count(), 0);
        }
    }
}

#[test]
fn every_value_finds_its_entity_in_the_new_storage() {
    for_each_seed(20, |mut random| {
        let mut world = World::new();
        for number in 0..random.u32(..60) {
            let mut entity = world.spawn_empty();
            for _ in 0..random.u8(..4) {
                let text = format!("{number} {}", random.u8(..));
                match random.u8(..7) {
                    0 | 1 => entity.insert(InTable::<0>(text)),
                    2 | 3 => entity.insert(InTable::<1>(text)),
                    4 | 5 => entity.insert(InSet::<2>(text)),
                    _ => entity.remove::<InTable<0>>(),
                };
            }
        }
        check::<InSet<0>, InTable<1>, InSet<2>>(&world);
        check::<InTable<0>, InTable<1>, InTable<2>>(&world);
        check::<InTable<0>, InSet<1>, InTable<2>>(&world);
        check::<InSet<0>, InSet<1>, InTable<2>>(&world);
    });
}

#[test]
fn such_a_file_is_checked_like_any_other() {
    type After = Stored<InSet<0>, InTable<1>, InTable<2>>;

    let mut world = World::new();
    world.spawn((InTable::<0>("a".into()), InTable::<1>("b".into())));
    let valid = serde_json::to_value(world.snapshot::<Before>().unwrap()).unwrap();
    for (path, value, cause) in [
        ("/3", json!([["b", ["b"]]]), "\"a\" are missing"),
        ("/3/0/1", json!([]), "\"a\" has fewer"),
        ("/3/0/1", json!(["a", "a"]), "\"a\" has more"),
        ("/4", json!([["a", [["0v1", "a"]]]]), "appears twice"),
        ("/4", json!([["b", [["0v1", "b"]]]]), "appears twice"),
        (
            "/4",
            json!([["c", [["0v1", "c"], ["0v1", "c"]]]]),
            "appears twice",
        ),
        ("/4", json!([["c", [["0v2", "c"]]]]), "not alive"),
    ] {
        let mut file = valid.clone();
        *file.pointer_mut(path).unwrap() = value;
        let message = After::load(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{path}: {message}");
    }
}
