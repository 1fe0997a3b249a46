//! What becomes of transient values in each kind of edit, and in a rewind.

use std::thread;

use pagemark_tests::ledger::{self, Token};
use pagemark_tests::{catch, panic_message};

use super::*;
use crate::support::assert_mentions;

#[test]
fn inserts_writes_and_removals_outlast_a_rewind() {
    let mut world = World::new();
    let [gains, keeps, loses] = [0, 1, 2].map(|it| world.spawn((Place(it), Slot(it))).id());
    world.entity_mut(gains).remove::<Slot>();
    let before = world.checkpoint();
    // Each entity also changes its table, and the rewind moves it back.
    world.entity_mut(gains).insert((Slot(7), Tag));
    world.entity_mut(keeps).insert(Tag);
    world.get_mut::<Slot>(keeps).unwrap().0 = 8;
    world.entity_mut(loses).remove::<(Place, Slot)>();
    world.rewind(before).unwrap();
    let slots = [gains, keeps, loses].map(|it| slot(&world, it));
    assert_eq!(slots, [Some(7), Some(8), None]);
    assert!(!world.entity(gains).contains::<Tag>());
    assert_eq!(world.get(loses), Some(&Place(2)));
}

#[test]
fn history_holds_nothing_for_them() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let entity = world.spawn((Slot(0), sounds.play())).id();
    world.checkpoint();
    let bytes = world.history_bytes();
    for number in 0..100 {
        let mut entity = world.entity_mut(entity);
        entity.insert((Slot(number), sounds.play()));
        entity.insert_if_new(sounds.play());
        entity.get_mut::<Slot>().unwrap().0 += 1;
        assert_eq!(sounds.playing(), 1);
        entity.retain::<Slot>();
        assert_eq!(sounds.playing(), 0);
        entity.clear();
    }
    assert_eq!(world.history_bytes(), bytes);
}

#[test]
fn it_is_dropped_with_its_entity_and_does_not_come_back() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let all = [0, 1, 2].map(|it| world.spawn((Place(it), Slot(it), sounds.play())).id());
    let before = world.checkpoint();
    losses(&mut world);
    world.despawn(all[0]);
    world.despawn_batch([all[1]]);
    world.entity_mut(all[2]).clear();
    assert_eq!((sounds.playing(), losses(&mut world)), (0, all.to_vec()));
    world.rewind(before).unwrap();
    assert_eq!(world.query::<&Place>().iter(&world).count(), 3);
    assert_eq!(all.map(|it| slot(&world, it)), [None; 3]);
    assert_eq!(losses(&mut world), []);
}

#[test]
fn a_spawn_is_recorded_and_undoing_it_drops_the_value() {
    // `shrink_to_fit` condenses the log.
    for condenses in [false, true] {
        let (mut world, sounds) = (World::new(), Sounds::default());
        let before = world.checkpoint();
        let passing = world.spawn((Place(0), sounds.play())).id();
        let bare = world.spawn((Slot(1), sounds.play())).id();
        let mut all = Vec::from_iter(world.spawn_batch([(Place(1), Slot(2), sounds.play())]));
        world.despawn(passing);
        if condenses {
            world.shrink_to_fit();
        }
        losses(&mut world);
        world.rewind(before).unwrap();
        assert_eq!((world.iter_entities().count(), sounds.playing()), (0, 0));
        let again = [(); 2].map(|()| world.spawn_empty().id());
        assert_eq!((again[1], slot(&world, bare)), (bare, None));
        let mut lost = losses(&mut world);
        all.push(bare);
        [&mut all, &mut lost].into_iter().for_each(|it| it.sort());
        assert_eq!(lost, all);
    }
}

#[test]
fn it_stays_through_seeks_and_no_redo_brings_it_back() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let stays = world.spawn((Place(0), Slot(1))).id();
    let first = world.checkpoint();
    world.entity_mut(stays).insert((Tag, Slot(2)));
    let redone = world.spawn((Place(1), Slot(3), sounds.play())).id();
    let second = world.checkpoint();
    losses(&mut world);
    world.seek(first).unwrap();
    assert_eq!((slot(&world, stays), sounds.playing()), (Some(2), 0));
    assert_eq!(losses(&mut world), [redone]);

    // One seek undoes this spawn, and gives its id to the entity that it redoes.
    assert_eq!(world.spawn((Slot(4), sounds.play())).id(), redone);
    world.entity_mut(stays).insert(Slot(5));
    world.seek(second).unwrap();
    assert_eq!(world.get(redone), Some(&Place(1)));
    assert_eq!([stays, redone].map(|it| slot(&world, it)), [Some(5), None]);
    assert_eq!((losses(&mut world), sounds.playing()), (vec![redone], 0));
}

#[test]
fn take_always_works() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let entity = world.spawn((Place(1), Slot(2), Tag, sounds.play())).id();
    let before = world.checkpoint();
    let sound = world.entity_mut(entity).take::<Sound>().unwrap();
    assert_eq!(sounds.playing(), 1);
    world.entity_mut(entity).insert(sound);

    let refusal = panic_message(|| world.entity_mut(entity).take::<(Sound, Tag)>());
    assert_mentions(&refusal, "Tag");
    assert!(world.entity(entity).contains::<Sound>());

    let (_, place, taken) = (world.entity_mut(entity).take::<(Sound, Place, Slot)>()).unwrap();
    assert_eq!((place, taken), (Place(1), Slot(2)));
    world.rewind(before).unwrap();
    assert_eq!(world.get(entity), Some(&Place(1)));
    assert_eq!((slot(&world, entity), sounds.playing()), (None, 0));
}

#[test]
fn a_clone_that_panics_in_take_leaves_the_transient_value() {
    #[derive(Component, Clone)]
    #[component(history)]
    struct Fragile(#[expect(dead_code, reason = "its clone panics")] Token);

    let mut world = World::new();
    let entity = world.spawn((Slot(1), Fragile(Token::issue()))).id();
    world.checkpoint();
    ledger::set_fuse(Some(0));
    assert!(catch(|| world.entity_mut(entity).take::<(Slot, Fragile)>()).is_err());
    assert_eq!(slot(&world, entity), Some(1));
}

#[test]
fn a_drop_that_panics_leaves_the_rewind_complete() {
    #[derive(Component)]
    #[component(transient)]
    struct Fragile(#[expect(dead_code, reason = "its drop panics")] Token);

    ledger::reset();
    let mut world = World::new();
    let before = world.checkpoint();
    world.spawn_batch((0..3).map(|it| (Place(it), Fragile(Token::issue()))));
    ledger::set_fuse(Some(0));
    assert!(catch(|| world.rewind(before)).is_err());
    assert_eq!((world.iter_entities().count(), ledger::live()), (0, vec![]));
    assert_eq!(world.rewind(before), Ok(()));
}

#[test]
fn an_immutable_one_is_not_restored_and_needs_no_clone() {
    #[derive(Component)]
    #[component(transient, immutable)]
    struct Voice(u32);

    let mut world = World::new();
    let entity = world.spawn(Voice(1)).id();
    let before = world.checkpoint();
    world.entity_mut(entity).insert((Voice(2), Tag));
    (world.modify_component(entity, |it: &mut Voice| it.0 += 1)).unwrap();
    world.rewind(before).unwrap();
    assert_eq!(world.get::<Voice>(entity).unwrap().0, 3);
}

#[test]
fn the_reclaimer_gets_them_at_once() {
    #[derive(Component)]
    #[component(transient, reclaim)]
    struct Buffer(#[expect(dead_code, reason = "its drop is counted")] Token);

    ledger::reset();
    let (mut world, buffer) = (World::new(), || Buffer(Token::issue()));
    let [removed, despawned] = [(); 2].map(|()| world.spawn(buffer()).id());
    let before = world.checkpoint();
    world
        .entity_mut(removed)
        .insert(buffer())
        .remove::<Buffer>();
    world.despawn(despawned);
    world.wait_reclaimed();
    assert_eq!(ledger::live(), []);
    world.spawn(buffer());
    world.rewind(before).unwrap();
    world.wait_reclaimed();
    assert_eq!(ledger::live(), []);
    let here = thread::current().id();
    assert!(ledger::droppers().iter().all(|it| it.id() != here));
}

#[test]
fn a_required_one_is_not_recorded() {
    #[derive(Component)]
    #[require(Slot(4))]
    struct Mesh;

    #[derive(Component)]
    #[component(transient)]
    #[require(Slot(5))]
    struct Selected<By>(By);

    let mut world = World::new();
    let [drawn, picked] = [(); 2].map(|()| world.spawn_empty().id());
    let before = world.checkpoint();
    world.entity_mut(drawn).insert(Mesh);
    world.entity_mut(picked).insert(Selected(1_u8));
    world.rewind(before).unwrap();
    assert_eq!(
        [drawn, picked].map(|it| slot(&world, it)),
        [Some(4), Some(5)]
    );
    assert!(!world.entity(drawn).contains::<Mesh>());
    assert!(world.entity(picked).contains::<Selected<u8>>());
}

#[test]
fn hooks_and_observers_hear_edits_and_no_rewind() {
    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>);

    #[derive(Component)]
    #[component(transient, on_remove = note)]
    struct Hooked;

    fn note(mut world: DeferredWorld, _: HookContext) {
        world.resource_mut::<Heard>().0.push("hook");
    }

    let mut world = World::new();
    world.init_resource::<Heard>();
    world.add_observer(|_: On<Add<Hooked>>, mut heard: ResMut<Heard>| heard.0.push("observer"));
    let entity = world.spawn(Hooked).id();
    let before = world.checkpoint();
    assert!(world.entity_mut(entity).take::<Hooked>().is_some());
    world.spawn(Hooked);
    world.rewind(before).unwrap();
    assert_eq!(
        world.resource::<Heard>().0,
        ["observer", "hook", "observer"]
    );
    assert_eq!(world.query::<&Hooked>().iter(&world).count(), 0);
}

#[test]
fn a_clone_gets_those_that_are_clone() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let original = world.spawn((Place(1), Slot(2), sounds.play())).id();
    let before = world.checkpoint();
    let clone = world.entity_mut(original).clone_and_spawn();
    assert_eq!((slot(&world, clone), sounds.playing()), (Some(2), 1));
    world.rewind(before).unwrap();
    assert_eq!(world.query::<&Slot>().iter(&world).count(), 1);
}
