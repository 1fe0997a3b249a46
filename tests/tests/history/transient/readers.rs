//! Who may read transient components in simulated time, and what they then see.

use std::collections::BTreeMap;

use pagemark::snapshot::{Registry, Schema};
use pagemark_tests::{for_each_seed, panic_message};

use super::*;
use crate::support::assert_mentions;

struct Slotted;

impl Total for Slotted {
    type Data = &'static Place;
    type Filter = With<Slot>;
    type Key = ();
    type Value = u32;

    fn part(place: &Place) -> ((), u32) {
        ((), place.0)
    }

    fn combine(a: &u32, b: &u32) -> u32 {
        a + b
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(history)]
struct Depth(#[index] u32);

impl Inherit for Depth {
    type Local = Slot;
    type Along = ChildOf;

    fn inherit(parent: Option<&Self>, local: &Slot) -> Self {
        Self(parent.map_or(0, |it| it.0) + local.0)
    }
}

fn allowing_slots() -> Schedule {
    let mut schedule = Schedule::rewindable();
    schedule.allow_without_history::<Slot>();
    schedule
}

#[test]
fn a_rewindable_schedule_refuses_every_way_to_read_one_unless_allowed() {
    let ways: [fn(&mut Schedule) -> &mut Schedule; 14] = [
        |it| it.add_systems(|_: Query<&Slot>| {}),
        |it| it.add_systems(|_: Query<&mut Slot>| {}),
        |it| it.add_systems(|_: Query<Has<Slot>>| {}),
        |it| it.add_systems(|_: Query<(), Or<(Without<Slot>,)>>| {}),
        |it| it.add_systems(|_: ParamSet<(Query<(), Changed<Slot>>,)>| {}),
        |it| it.add_systems(|_: RemovedComponents<Slot>| {}),
        |it| it.add_systems(|_: Index<Slot>| {}),
        |it| it.add_systems(|_: Index<Depth, With<Slot>>| {}),
        |it| it.add_systems(|_: Totals<Slotted>| {}),
        |it| it.add_systems(|_: QueryChanges<&Place, With<Slot>>| {}),
        |it| it.add_systems(|_: ValueChanges<Slot>| {}),
        |it| it.add_systems(propagate::<Depth>),
        |it| it.add_systems((|| {}).run_if(any_with_component::<Slot>)),
        |it| it.add_systems((|| {}).pipe(|_: In<()>, _: Query<&Slot>| {})),
    ];
    for (way, add) in ways.into_iter().enumerate() {
        let mut world = World::new();
        let outcome = add(&mut Schedule::rewindable()).initialize(&mut world);
        let refusal = outcome.expect_err(&format!("way {way}")).to_string();
        assert_mentions(&refusal, "Slot`, which is transient");
        assert_mentions(&refusal, "`allow_without_history`");
        add(&mut allowing_slots()).run(&mut world);
        add(&mut Schedule::default()).run(&mut world);
    }
}

#[test]
fn it_may_insert_one_but_its_observers_may_not_read_one() {
    let (mut world, mut schedule) = (World::new(), Schedule::rewindable());
    schedule.add_systems(|mut commands: Commands| _ = commands.spawn((Slot(1), Tag)));
    schedule.run(&mut world);
    assert_eq!(world.query::<&Slot>().iter(&world).count(), 1);
    world.add_observer(|_: On<Add<Tag>>, _: Query<&Slot>| {});
    assert_mentions(&panic_message(|| schedule.run(&mut world)), "transient");
}

#[test]
fn actors_neither_are_one_nor_wait_for_one() {
    let refusals = [
        panic_message(|| World::new().add_actor(|_: Turn<Slot>| Wait::forever())),
        panic_message(|| Wait::changed::<Slot>(Entity::PLACEHOLDER)),
        panic_message(|| Wait::key(Slot(0))),
    ];
    for refusal in refusals {
        assert_mentions(&refusal, "remove `transient`");
    }
}

#[test]
fn an_allowed_reader_of_removals_hears_each_loss_once() {
    #[derive(Resource, Default)]
    struct Lost(Vec<Entity>);

    let (mut world, mut schedule) = (World::new(), allowing_slots());
    world.init_resource::<Lost>();
    schedule.allow_without_history::<Lost>().add_systems(
        |mut removed: RemovedComponents<Slot>, mut lost: ResMut<Lost>| {
            lost.0.extend(removed.read())
        },
    );
    let [heard, unheard] = [0, 1].map(|it| world.spawn(Slot(it)).id());
    schedule.run(&mut world);
    let before = world.checkpoint();
    world.despawn(heard);
    schedule.run(&mut world);
    world.entity_mut(unheard).remove::<Slot>();
    let undone = world.spawn(Slot(2)).id();
    world.rewind(before).unwrap();
    schedule.run(&mut world);
    assert_eq!(world.resource::<Lost>().0, [heard, unheard, undone]);
}

/// Copies that are rewound with their readers.
#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Mirrors {
    rows: BTreeMap<Entity, Option<u32>>,
    values: BTreeMap<Entity, u32>,
}

fn mirror(
    rows: QueryChanges<Option<&Slot>, (With<Depth>, Without<Sound>)>,
    values: ValueChanges<Slot>,
    mut mirrors: ResMut<Mirrors>,
) {
    rows.left().for_each(|it| _ = mirrors.rows.remove(&it));
    let present = rows.entered().chain(rows.updated());
    (mirrors.rows).extend(present.map(|(it, slot)| (it, slot.map(|slot| slot.0))));
    for change in values.iter() {
        let old = match change.new {
            Some(new) => mirrors.values.insert(change.entity, new.0),
            None => mirrors.values.remove(&change.entity),
        };
        assert_eq!(old, change.old.map(|old| old.0));
    }
}

fn check_derived_data(world: &World) {
    let mut rows = world.query_filtered::<(Entity, Option<&Slot>), (With<Depth>, Without<Sound>)>();
    let rows = rows.iter(world).map(|(it, slot)| (it, slot.map(|it| it.0)));
    assert_eq!(world.resource::<Mirrors>().rows, rows.collect());
    let mut holders = world.query::<(Entity, &Slot, &Depth, &Place)>();
    let (mut values, mut total) = (BTreeMap::new(), None);
    for (entity, own, depth, place) in holders.iter(world) {
        let parent = |&it: &Entity| world.get::<ChildOf>(it).map(ChildOf::parent);
        let line = std::iter::successors(Some(entity), parent);
        assert_eq!(depth.0, line.filter_map(|it| slot(world, it)).sum());
        values.insert(entity, own.0);
        *total.get_or_insert(0) += place.0;
    }
    assert_eq!(world.resource::<Mirrors>().values, values);
    assert_eq!(world.totals::<Slotted>().get(&()), total.as_ref());
}

#[test]
fn allowed_derived_data_is_right_after_any_rewind_or_seek() {
    for_each_seed(40, |mut rng| {
        let (mut world, mut schedule) = (World::new(), allowing_slots());
        let (sounds, mut kept) = (Sounds::default(), Vec::new());
        world.init_resource::<Mirrors>();
        schedule.allow_without_history::<Sound>();
        schedule.add_systems((mirror, propagate::<Depth>));
        for _ in 0..120 {
            let alive = Vec::from_iter(world.iter_entities().map(|it| it.id()));
            match (rng.u32(..20), rng.choice(alive)) {
                (0..2, _) => {
                    kept.push(world.checkpoint());
                    kept.retain(|&it| world.past(it).is_ok());
                }
                (2 | 16..19, _) if !kept.is_empty() => {
                    world.seek(*rng.choice(&kept).unwrap()).unwrap();
                }
                (3, _) if !kept.is_empty() => {
                    kept.truncate(rng.usize(1..=kept.len()));
                    world.rewind(*kept.last().unwrap()).unwrap();
                }
                (4, _) if kept.len() > 2 && world.past(kept[1]).is_ok() => {
                    kept.remove(0);
                    world.forget_before(kept[0]).unwrap();
                }
                (5..8, _) => {
                    schedule.run(&mut world);
                    check_derived_data(&world);
                }
                (8..10, Some(it)) => _ = world.entity_mut(it).insert(Slot(rng.u32(1..9))),
                (10, Some(it)) => _ = world.entity_mut(it).remove::<Slot>(),
                (11, Some(it)) => _ = world.entity_mut(it).insert(sounds.play()),
                (12, Some(it)) => _ = world.entity_mut(it).remove::<Sound>(),
                (13, Some(it)) => _ = world.despawn(it),
                (14, Some(it)) => _ = world.spawn((Place(2), Depth(0), Slot(1), ChildOf(it))),
                _ => _ = world.spawn((Place(1), Depth(0))),
            }
        }
    });
}

#[test]
fn an_allowed_reader_keeps_little_of_one_that_comes_and_goes() {
    let (mut world, mut schedule) = (World::new(), allowing_slots());
    world.init_resource::<Mirrors>();
    schedule.allow_without_history::<Sound>();
    schedule.add_systems((mirror, propagate::<Depth>));
    let [once, often] = [1, 2].map(|it| world.spawn((Place(1), Depth(0), Slot(it))).id());
    schedule.run(&mut world);
    let first = world.checkpoint();
    world.entity_mut(once).remove::<Slot>();
    world.entity_mut(often).remove::<Slot>().insert(Slot(3));
    schedule.run(&mut world);
    let second = world.checkpoint();
    for _ in 0..2_000 {
        world.entity_mut(often).insert(Slot(4)).remove::<Slot>();
    }
    for checkpoint in [second, first] {
        world.seek(checkpoint).unwrap();
        schedule.run(&mut world);
        check_derived_data(&world);
    }
    let bytes = world.history_bytes();
    assert!(bytes < 10_000, "{bytes}");
}

#[test]
fn a_loaded_reader_hears_of_a_loss_again_after_a_rewind_to_before_its_first_run() {
    struct WithSlots;

    impl Schema for WithSlots {
        fn register(types: &mut impl Registry) {
            types.component::<Place>("place");
            types.component::<Depth>("depth");
            types.component::<Slot>("slot");
            types.relationship::<ChildOf>("parent");
            types.skip::<Mirrors>();
        }
    }

    let build = || {
        let mut schedule = allowing_slots();
        schedule.allow_without_history::<Sound>();
        schedule.add_systems((mirror, propagate::<Depth>));
        schedule
    };
    let (mut saved, mut schedule, mut file) = (World::new(), build(), Vec::new());
    saved.init_resource::<Mirrors>();
    let [early, late] = [1, 2].map(|slot| {
        let parent = saved.spawn((Place(1), Depth(0), Slot(slot))).id();
        saved.spawn((Place(1), Depth(0), Slot(4), ChildOf(parent)));
        parent
    });
    schedule.run(&mut saved);
    saved.save::<WithSlots>(&mut file).unwrap();

    let (mut world, mut schedule) = (World::load::<WithSlots>(&mut &file[..]).unwrap(), build());
    world.insert_resource(saved.resource::<Mirrors>().clone());
    world.resume_simulation();
    let loaded = world.checkpoint();
    for loser in [early, late] {
        world.entity_mut(loser).remove::<Slot>();
        schedule.run(&mut world);
        check_derived_data(&world);
    }
    world.rewind(loaded).unwrap();
    schedule.run(&mut world);
    check_derived_data(&world);
}
