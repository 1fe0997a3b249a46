//! What a save refuses, and what it leaves out.

use std::any::type_name;

use pagemark::all::{Add, ChildOf, Children, Discard, On, Remove};
use pagemark::prelude::*;
use pagemark::snapshot::{LoadError, Registry, SaveError, Schema};
use pagemark_tests::panic_message;

use crate::scene::*;

#[derive(Component)]
struct Sprite;

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Hovered;

#[derive(Resource)]
struct Window;

struct Skipping;

impl Schema for Skipping {
    fn register(types: &mut impl Registry) {
        types.skip::<Sprite>();
        Game::register(types);
        types.skip::<Hovered>();
        types.skip::<Window>();
    }
}

#[test]
fn unregistered_types_are_named_unless_skipped() {
    let mut world = World::new();
    let a = world.spawn((Place(1, 1), Sprite, Hovered)).id();
    let b = world.spawn((Place(2, 2), Flag)).id();
    let c = world.spawn(Place(3, 3)).id();
    world.insert_resource(Window);

    let types = vec![
        type_name::<Hovered>(),
        type_name::<Sprite>(),
        type_name::<Window>(),
    ];
    let error = world.snapshot::<Game>().unwrap_err();
    assert!(error.to_string().contains("`skip`"));
    assert!(matches!(error, SaveError::Unregistered { types: found, .. } if found == types));

    let loaded = Format::Bincode.copy::<Skipping>(&world);
    let mut rows = loaded.query::<(Entity, &Place)>();
    let rows: Vec<_> = rows.iter(&loaded).map(|(id, at)| (id, at.0)).collect();
    assert_eq!(rows, [(a, 1), (c, 3), (b, 2)]);
    assert!(!loaded.entity(a).contains::<Sprite>() && !loaded.contains_resource::<Window>());
}

#[test]
fn the_types_of_an_empty_table_need_names() {
    let mut world = World::new();
    world.spawn((Place(0, 0), Sprite)).remove::<Sprite>();
    let types = vec![type_name::<Sprite>()];
    let error = world.snapshot::<Game>().unwrap_err();
    assert!(matches!(error, SaveError::Unregistered { types: found, .. } if found == types));
    assert!(world.snapshot::<Skipping>().is_ok());
}

#[test]
fn a_sparse_type_or_resource_that_the_world_no_longer_holds_needs_no_name() {
    let mut world = World::new();
    world.spawn((Place(0, 0), Hovered)).despawn();
    world.spawn(Place(1, 1));
    world.insert_resource(Window);
    world.remove_resource::<Window>();
    assert_eq!(
        describe(&Format::Json.copy::<Game>(&world)),
        describe(&world)
    );
}

#[test]
fn the_worlds_own_state_needs_no_name_and_is_not_saved() {
    #[derive(Message)]
    struct Ping;

    let mut world = World::new();
    world.spawn(Place(0, 0));
    let plain = Format::Json.save::<Game>(&world);
    world.checkpoint();
    world.write_message(Ping);
    world
        .run_system_cached(|_: RemovedComponents<Place>| {})
        .unwrap();
    Schedule::default()
        .add_systems(|_: MessageReader<Ping>| {})
        .run(&mut world);
    assert_eq!(Format::Json.save::<Game>(&world), plain);
}

#[test]
fn a_resource_that_is_out_of_the_world_is_not_silently_lost() {
    let mut world = World::new();
    world.insert_resource(Score(1));
    world.insert_resource(Window);
    world.resource_scope(|world, _: Mut<Window>| {
        assert!(world.snapshot::<Skipping>().is_ok());
        world.resource_scope(|world, _: Mut<Score>| {
            assert_eq!(world.snapshot::<Skipping>().unwrap_err(), SaveError::Busy);
        });
    });
}

#[test]
fn an_id_that_a_command_holds_is_never_handed_out_again() {
    let mut world = World::new();
    let save_midway = |mut commands: Commands| {
        commands.queue(|world: &mut World| {
            let mut loaded = Format::Json.copy::<Game>(world);
            assert_eq!(loaded.spawn_empty().id().to_string(), "1v1");
        });
        commands.spawn(Flag).id()
    };
    let held = world.run_system_cached(save_midway).unwrap();
    assert_eq!(held.to_string(), "0v1");
}

#[test]
fn nor_is_an_id_that_was_promised_since_the_last_edit() {
    use pagemark::all::{CommandQueue, QueryChanges};

    // The size of a save counts each ledger once for every 1,024 ids, and the promises pass that.
    let mut world = World::new();
    let first = world.spawn_batch((0..1023).map(|_| Flag)).next().unwrap();
    let mut schedule = Schedule::rewindable();
    schedule
        .add_systems(|_: QueryChanges<&Place>| {})
        .run(&mut world);
    world.despawn(first);
    let mut queue = CommandQueue::default();
    for _ in 0..3 {
        Commands::new(&mut queue, &world).spawn(Flag);
    }

    let mut file = Vec::new();
    world.save::<Game>(&mut file).unwrap();
    let copies = [
        World::load::<Game>(&file[..]).unwrap(),
        Format::Json.copy::<Game>(&world),
    ];
    let next = world.spawn_empty().id();
    assert_eq!(copies.map(|mut it| it.spawn_empty().id()), [next; 2]);
}

struct Family;

impl Schema for Family {
    fn register(types: &mut impl Registry) {
        types.component::<Flag>("flag");
        types.relationship::<ChildOf>("parent");
    }
}

fn assert_busy(world: &World) {
    assert_eq!(world.snapshot::<Family>().unwrap_err(), SaveError::Busy);
    assert_eq!(world.save::<Family>(Vec::new()), Err(SaveError::Busy));
}

#[test]
fn a_command_cannot_save_a_list_that_is_about_to_go_for_being_empty() {
    let mut world = World::new();
    let parent = world.spawn_empty().id();
    world.add_observer(|_: On<Discard<ChildOf>>, mut commands: Commands| {
        commands.queue(|world: &mut World| assert_busy(world));
    });
    world.spawn(ChildOf(parent)).despawn();
    let loaded = Format::Json.copy::<Family>(&world);
    assert!(loaded.get::<Children>(parent).is_none());
}

#[test]
fn an_observer_cannot_save_a_link_that_has_one_side() {
    let mut world = World::new();
    let parent = world.spawn_empty().with_child(()).id();
    world.add_observer(|_: On<Add<Flag>>, world: &World| assert_busy(world));
    world.add_observer(|_: On<Remove<Flag>>, world: &World| assert_busy(world));
    world.spawn((Flag, ChildOf(parent))).despawn();
    Format::Json.copy::<Family>(&world);
}

#[test]
fn an_observer_that_is_observed_is_saved_as_despawned() {
    use pagemark::all::{Add, On};

    let mut world = World::new();
    (world.add_observer(|_: On<Add<Flag>>| {})).observe(|_: On<Add<Place>>| {});
    assert_eq!(Format::Json.copy::<Game>(&world).entity_count(), 0);
}

#[test]
fn a_schema_cannot_repeat_a_name_or_a_type() {
    struct Twice<const NAME: bool>;
    impl<const NAME: bool> Schema for Twice<NAME> {
        fn register(types: &mut impl Registry) {
            types.component::<Place>("place");
            if NAME {
                types.component::<Flag>("place");
            } else {
                types.component::<Place>("spot");
            }
        }
    }

    let world = World::new();
    assert!(panic_message(|| world.snapshot::<Twice<true>>()).contains("Flag` \"place\""));
    assert!(panic_message(|| world.snapshot::<Twice<false>>()).contains("Place` twice"));
}

#[test]
fn a_schema_cannot_both_save_and_skip_a_type() {
    struct Both<T, const SKIP_FIRST: bool>(T);
    impl<T: Component, const SKIP_FIRST: bool> Schema for Both<T, SKIP_FIRST> {
        fn register(types: &mut impl Registry) {
            if SKIP_FIRST {
                types.skip::<T>();
            }
            Game::register(types);
            if !SKIP_FIRST {
                types.skip::<T>();
            }
        }
    }

    fn message<S: Schema>() -> String {
        panic_message(|| World::new().snapshot::<S>().is_ok())
    }
    assert!(message::<Both<Place, true>>().contains("Place` twice"));
    assert!(message::<Both<Place, false>>().contains("Place` twice"));
    assert!(message::<Both<Score, true>>().contains("Score` twice"));
    assert!(message::<Both<Score, false>>().contains("Score` twice"));
}

#[test]
fn a_type_that_no_entity_had_at_the_save_can_be_retired() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Selected;

    struct Earlier;

    impl Schema for Earlier {
        fn register(types: &mut impl Registry) {
            types.component::<Selected>("selected");
            Game::register(types);
        }
    }

    let mut world = World::new();
    world.spawn((Place(1, 1), Selected)).remove::<Selected>();
    world.spawn((Place(2, 2), Flag));
    for format in Format::ALL {
        let loaded = format.load::<Game>(&format.save::<Earlier>(&world));
        assert_eq!(describe(&loaded.unwrap()), describe(&world));
    }
}

#[test]
fn a_file_says_which_version_of_the_schema_it_needs() {
    struct Later;

    impl Schema for Later {
        const VERSION: u32 = 3;

        fn register(_: &mut impl Registry) {}
    }

    let mut world = World::new();
    for format in Format::ALL {
        let error = format.load::<Game>(&format.save::<Later>(&world));
        assert!(matches!(
            error,
            Err(LoadError::OtherSchema { version: 3, .. })
        ));
        assert!(format.load::<Later>(&format.save::<Later>(&world)).is_ok());
    }
    // The version is checked before the names.
    world.spawn(Place(0, 0));
    let error = Format::Json.load::<Later>(&Format::Json.save::<Game>(&world));
    assert!(matches!(
        error,
        Err(LoadError::OtherSchema { version: 0, .. })
    ));
}

#[test]
fn ids_are_strings_in_text_and_numbers_in_binary() {
    let far = Entity::from_bits(4_500_000 << 32 | 7);
    for (entity, text) in [
        (far, "\"4500000v7\""),
        (Entity::PLACEHOLDER, "\"4294967295v1\""),
    ] {
        assert_eq!(serde_json::to_string(&entity).unwrap(), text);
        assert_eq!(serde_json::from_str::<Entity>(text).unwrap(), entity);
        let bytes = bincode::serialize(&entity).unwrap();
        assert_eq!(bytes, entity.to_bits().to_le_bytes());
    }
    let keyed = std::collections::BTreeMap::from([(far, 1)]);
    let text = serde_json::to_string(&keyed).unwrap();
    assert_eq!(serde_json::from_str(&text).ok(), Some(keyed));

    for bad in [
        "",
        "7",
        "v1",
        "7v",
        "7v0",
        "-1v1",
        "1v1v1",
        "4294967296v1",
        "1v4294967296",
    ] {
        let error = serde_json::from_value::<Entity>(bad.into()).unwrap_err();
        assert!(error.to_string().contains("an entity id"), "{bad}: {error}");
    }
    assert!(serde_json::from_str::<Entity>("-1").is_err());
}

#[test]
fn an_unsaved_resource_needs_no_entry_and_is_saved_only_with_one() {
    #[derive(Resource, serde::Serialize, serde::Deserialize)]
    #[resource(unsaved)]
    struct Cache(u8);
    struct Lists<const CACHE: bool>;
    impl<const CACHE: bool> Schema for Lists<CACHE> {
        fn register(types: &mut impl Registry) {
            if CACHE {
                types.resource::<Cache>("cache");
            }
        }
    }
    fn comes_back<S: Schema>() -> bool {
        let (mut world, mut file) = (World::new(), Vec::new());
        world.insert_resource(Cache(1));
        world.save::<S>(&mut file).unwrap();
        let loaded = World::load::<S>(&mut &file[..]).unwrap();
        loaded.contains_resource::<Cache>()
    }
    assert!(!comes_back::<Lists<false>>() && comes_back::<Lists<true>>());
}
