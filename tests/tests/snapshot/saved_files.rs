//! Files that every later release must open. Add new ones beside them, and never rewrite one.

use pagemark::{
    prelude::*,
    snapshot::{LoadError, Schema},
};

use crate::{
    forging::{Opened, save},
    scene::*,
    simulation::Simulated,
};

const VERSION_1: [(Format, &[u8]); 2] = [
    (Format::Json, include_bytes!("saved/version-1.json")),
    (Format::Bincode, include_bytes!("saved/version-1.bincode")),
];

fn committed(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshot/saved");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

/// The world in the files.
fn original() -> World {
    let mut world = World::new();
    let gone = world.spawn((Place(0, 0), Flag)).id();
    let text = "Ada".to_owned();
    let hero = world.spawn((Place(3, -4), Label { text })).id();
    let [rat, dog, _] = [1, 2, 3].map(|x| world.spawn(Place(x, x)).id());
    world.entity_mut(dog).insert(Follows(hero));
    world.spawn_empty();
    world.despawn(gone);
    world.despawn(rat);
    world.insert_resource(Score(12));
    world.add_actor(move |_: Turn<Label>| {
        (Wait::changed::<Place>(dog).or(Wait::key(Place(9, 9))))
            .or(Wait::resource::<Score>())
            .or(Wait::rounds(5))
    });
    world.run_round();
    world
}

#[test]
fn each_version_opens() {
    let snapshots = VERSION_1.map(|(format, file)| format.load::<Game>(file));
    let saved = World::load::<Game>(&committed("version-2.save")[..]);
    for loaded in snapshots.into_iter().chain([saved]) {
        let mut worlds = [loaded.unwrap(), original()];
        let hero = Entity::from_bits(1 << 32 | 1);
        let turns = worlds
            .each_ref()
            .map(|it| (it.round(), it.waiting_for(hero).unwrap()));
        assert_eq!(turns[0], turns[1]);
        for world in &mut worlds {
            world.spawn_batch((0..3).map(|x| (Place(x, 9), Flag)));
        }
        assert_eq!(describe(&worlds[0]), describe(&worlds[1]));
    }
}

/// If this fails, the format has changed: raise its version, and add files of the new one.
#[test]
fn version_1_is_what_is_written() {
    for (format, file) in VERSION_1 {
        assert_eq!(format.save::<Game>(&original()), file);
    }
}

/// Likewise. The files name systems as one compiler did, and the compression may improve, so this
/// saves again what it has loaded, and compares the contents.
#[test]
fn version_2_is_what_is_written() {
    fn check<S: Schema>(file: &[u8]) {
        let again = save::<S>(&World::load::<S>(file).unwrap());
        let [ours, theirs] = [&again, file].map(Opened::of);
        assert_eq!(
            (ours.contents, ours.for_ids),
            (theirs.contents, theirs.for_ids)
        );
    }

    check::<Game>(&committed("version-2.save"));
    // This one has every kind of reader.
    check::<Simulated>(&committed("version-2-running.save"));
}

/// A later version may have any shape after its number, such as more parts.
#[test]
fn a_later_version_is_told_from_damage_in_every_format() {
    let later = ("pagemark", 2_u32, [u64::MAX; 20]);
    for (format, file) in [
        (Format::Json, serde_json::to_vec(&later).unwrap()),
        (Format::Bincode, bincode::serialize(&later).unwrap()),
        (Format::Postcard, postcard::to_allocvec(&later).unwrap()),
    ] {
        let error = format.load::<Game>(&file).unwrap_err();
        assert!(
            matches!(error, LoadError::Newer { version: 2, .. }),
            "{error}"
        );
    }
}
