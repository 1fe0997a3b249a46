//! Writes to a part of a value.

use std::collections::BTreeSet;

use fastrand::Rng;
use pagemark::all::*;
use pagemark_tests::for_each_seed;

trait Pair: History + Default + PartialEq + std::fmt::Debug {
    fn part(&mut self) -> &mut [u32];
}

macro_rules! pairs {
    ($($name:ident($part:ty $(, $copy:ident)?): $options:tt;)*) => {$(
        #[derive(Component, Clone, $($copy,)? Debug, Default, PartialEq)]
        #[component $options]
        struct $name { part: $part }

        impl Pair for $name {
            fn part(&mut self) -> &mut [u32] { &mut self.part[..] }
        }
    )*};
}

pairs! {
    Small([u32; 2], Copy): (history, change = "indexed");
    Owning(Box<[u32; 2]>): (history, storage = "SparseSet");
    ByField(Box<[u32; 2]>): (history = "fields");
}

fn check<T: Pair>(rng: &mut Rng) {
    let mut world = World::new();
    let all: Vec<_> = world.spawn_batch((0..300).map(|_| T::default())).collect();
    let (mut model, mut saved) = (vec![T::default(); all.len()], Vec::new());
    for round in 0..4 {
        // The first round runs without a checkpoint.
        if round != 0 {
            saved.push((world.checkpoint(), model.clone()));
        }
        let mut written = BTreeSet::new();
        world.clear_trackers();
        for _ in 0..2 {
            let mut query = world.query::<(Entity, &mut T)>();
            // All are mapped before any is written.
            let mut parts: Vec<_> = (query.iter_mut(&mut world))
                .map(|(entity, whole)| (entity, whole.map_unchanged(T::part)))
                .collect();
            for _ in 0..rng.usize(..600) {
                let (entity, part) = &mut parts[rng.usize(..all.len())];
                let (place, value) = (rng.usize(..3), rng.u32(..2));
                let Some(mut number) = part.reborrow().filter_map_unchanged(|it| it.get_mut(place))
                else {
                    continue;
                };
                let old = std::mem::replace(&mut model[entity.index()].part()[place], value);
                assert_eq!(number.replace_if_neq(value), (old != value).then_some(old));
                written.extend((old != value).then_some(*entity));
                assert_eq!(part.is_changed(), written.contains(entity));
            }
        }
        let mut changed = world.query_filtered::<Entity, Changed<T>>();
        assert_eq!(BTreeSet::from_iter(changed.iter(&world)), written);
        if let Some(&(checkpoint, _)) = saved.last() {
            let changes = world.past(checkpoint).unwrap().changes::<T>();
            assert_eq!(BTreeSet::from_iter(changes.map(|it| it.entity)), written);
        }
    }
    for (checkpoint, expected) in saved.into_iter().rev() {
        world.rewind(checkpoint).unwrap();
        assert!(
            all.iter()
                .map(|&it| world.get::<T>(it).unwrap())
                .eq(&expected)
        );
    }
}

#[test]
fn only_written_parts_are_marked_and_kept() {
    for_each_seed(5, |mut rng| {
        check::<Small>(&mut rng);
        check::<Owning>(&mut rng);
        check::<ByField>(&mut rng);
    });
}

#[test]
fn a_part_of_a_resource_is_marked_and_kept() {
    #[derive(Resource, Clone)]
    #[resource(history)]
    struct Title(String);

    let mut world = World::new();
    world.insert_resource(Title("draft".into()));
    let before = world.checkpoint();
    let rename = |In(text): In<&'static str>, title: ResMut<Title>| {
        let mut title = title.map_unchanged(|it| &mut it.0);
        assert_eq!(title.len(), 5);
        title.clone_from_if_neq(text)
    };
    for (text, differs) in [("draft", false), ("final", true)] {
        world.clear_trackers();
        assert_eq!(world.run_system_cached_with(rename, text).unwrap(), differs);
        assert_eq!(world.resource_mut::<Title>().is_changed(), differs);
    }
    world.rewind(before).unwrap();
    assert_eq!(world.resource::<Title>().0, "draft");
}
