//! Totals under random edits, against sums that are worked out afresh.

use std::{collections::BTreeMap, fmt::Debug, marker::PhantomData};

use fastrand::Rng;
use pagemark::{
    __private::{skip_ticks, stamps_left},
    all::*,
};
use pagemark_tests::for_each_seed;

#[derive(Component, Clone, Copy)]
#[component(change = "indexed", history)]
struct Team(u32);

#[derive(Component, Clone, Copy)]
#[component(history)]
struct Score(u64);

#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet", history)]
struct Bonus(u64);

#[derive(Component, Clone, Copy)]
#[component(change = "none")]
struct Alive;

#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
struct Hidden;

/// It neither commutes nor associates, so any other order or bracketing shows.
fn mix(a: u64, b: u64) -> u64 {
    (a.rotate_left(23) ^ 0x51)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        .wrapping_add(b)
}

macro_rules! total {
    ($name:ident, $data:ty, $filter:ty, |$item:pat_param| $part:expr) => {
        struct $name;

        impl Total for $name {
            type Data = $data;
            type Filter = $filter;
            type Key = u32;
            type Value = u64;

            fn part($item: <$data as QueryData>::Item<'_>) -> (u32, u64) {
                $part
            }

            fn combine(a: &u64, b: &u64) -> u64 {
                mix(*a, *b)
            }
        }
    };
}

#[derive(QueryData)]
struct Extras {
    bonus: Option<&'static Bonus>,
    is_hidden: Has<Hidden>,
    nothing: PhantomData<u8>,
}

total!(Living, (&'static Team, &'static Score), With<Alive>, |(
    team,
    score,
)| (
    team.0, score.0
));
total!(
    Shown,
    &'static Score,
    Or<(Without<Hidden>, With<Bonus>)>,
    |score| (0, score.0)
);
total!(Everyone, Extras, (), |it| (
    it.is_hidden.into(),
    it.bonus.map_or(7, |it| it.0)
));
total!(Ids, Entity, (With<Alive>, Allow<Disabled>), |id| (
    id.index() as u32 % 3,
    id.to_bits()
));
total!(Either, AnyOf<(&'static Team, &'static Bonus)>, (), |(
    team,
    bonus,
)| {
    (team.map_or(0, |it| it.0), bonus.map_or(1, |it| it.0))
});

/// The bracketing that the manual gives, for parts by ascending entity index.
fn add_up(parts: &[(usize, u64)]) -> u64 {
    if parts.len() <= 32 {
        return parts.iter().map(|part| part.1).reduce(mix).unwrap();
    }
    let bit = (parts[0].0 ^ parts[parts.len() - 1].0).ilog2();
    let (low, high) = parts.split_at(parts.partition_point(|part| part.0 >> bit & 1 == 0));
    mix(add_up(low), add_up(high))
}

fn check<T: Total<Key = u32, Value = u64>>(world: &mut World, random: &mut Rng) {
    let mut groups = BTreeMap::<u32, Vec<_>>::new();
    for (entity, data) in world
        .query_filtered::<(Entity, T::Data), T::Filter>()
        .iter(world)
    {
        let (key, part) = T::part(data);
        groups.entry(key).or_default().push((entity.index(), part));
    }
    groups.values_mut().for_each(|parts| parts.sort_unstable());
    let mut expected = Vec::from_iter(groups.iter().map(|(&key, parts)| (key, add_up(parts))));
    expected.sort_by_key(|(key, _)| groups[key][0].0);

    fn list<T: Total<Key: Copy + Debug, Value: Copy>>(
        totals: Totals<T>,
    ) -> Vec<(T::Key, T::Value)> {
        totals.iter().map(|(&key, &total)| (key, total)).collect()
    }
    match random.u8(..4) {
        0 => return,
        1 => assert_eq!(world.run_system_cached(list::<T>).unwrap(), expected),
        _ => assert_eq!(list(world.totals::<T>()), expected),
    }
    let totals = world.totals::<T>();
    for key in 0..40 {
        let parts = groups.get(&key);
        assert_eq!(totals.get(&key).copied(), parts.map(|parts| add_up(parts)));
        assert_eq!(totals.count(&key), parts.map_or(0, Vec::len));
    }
}

fn spawn(world: &mut World, random: &mut Rng, keys: u32) {
    let (team, score) = (Team(random.u32(..keys)), Score(random.u64(..)));
    match random.u8(..8) {
        0 => world.spawn_empty(),
        1 => world.spawn(Alive),
        2 => world.spawn((team, score)),
        _ => world.spawn((team, score, Alive)),
    };
}

fn toggle<C: Component>(world: &mut World, entity: Entity, value: C) {
    let mut entity = world.entity_mut(entity);
    if entity.contains::<C>() {
        entity.remove::<C>();
    } else {
        entity.insert(value);
    }
}

fn edit(world: &mut World, entity: Entity, kind: u8, random: &mut Rng, keys: u32) {
    match kind {
        0 => {
            _ = world
                .get_mut(entity)
                .map(|mut it| *it = Score(random.u64(..)))
        }
        1 => {
            _ = world
                .get_mut(entity)
                .map(|mut it| *it = Team(random.u32(..keys)))
        }
        2 => {
            _ = world
                .get_mut(entity)
                .map(|mut it| *it = Bonus(random.u64(..)))
        }
        3 => toggle(world, entity, Bonus(random.u64(..))),
        4 => toggle(world, entity, Team(random.u32(..keys))),
        5 => toggle(world, entity, Alive),
        6 => toggle(world, entity, Hidden),
        7 => toggle(world, entity, Disabled),
        8 => _ = world.despawn(entity),
        9 => spawn(world, random, keys),
        _ => {
            world.despawn(entity);
            spawn(world, random, keys);
        }
    }
}

#[test]
fn totals_equal_those_made_afresh_at_every_share_of_changes() {
    for_each_seed(6, |mut random| {
        let random = &mut random;
        let (mut world, mut checkpoint) = (World::new(), None);
        let keys = random.choice([1, 3, 20, 5_000]).unwrap();
        for _ in 0..40 {
            while world.entity_count() < 30 {
                (0..random.choice([100, 700]).unwrap())
                    .for_each(|_| spawn(&mut world, random, keys));
            }
            let share = random
                .choice([0.0, 0.003, 0.02, 0.02, 0.05, 0.3, 1.0])
                .unwrap();
            let only_kind = random.bool().then(|| random.u8(..11));
            let entities = Vec::from_iter(world.iter_entities().map(|it| it.id()));
            for entity in entities.into_iter().take(900) {
                if random.f32() < share {
                    let kind = only_kind.unwrap_or_else(|| random.u8(..11));
                    edit(&mut world, entity, kind, random, keys);
                }
            }
            match random.u8(..24) {
                0..3 => checkpoint = Some(world.checkpoint()),
                3..7 => _ = checkpoint.map(|it| world.rewind(it).unwrap()),
                7 => world.shrink_to_fit(),
                8 | 9 => {
                    let left = stamps_left(&world);
                    skip_ticks(&mut world, left);
                }
                10..14 => world.clear_trackers(),
                _ => {}
            }
            check::<Living>(&mut world, random);
            check::<Shown>(&mut world, random);
            check::<Everyone>(&mut world, random);
            check::<Ids>(&mut world, random);
            check::<Either>(&mut world, random);
        }
    });
}

#[test]
fn a_group_that_grows_and_dwindles_one_by_one_keeps_its_shape() {
    for_each_seed(3, |mut random| {
        let mut world = World::new();
        let all = Vec::from_iter((0..2_000).map(|_| world.spawn_empty().id()));
        let mut members =
            Vec::from_iter(all[500..560].iter().chain(all.iter().step_by(97)).copied());
        for _ in 0..2 {
            if random.bool() {
                random.shuffle(&mut members);
            }
            for &entity in &members {
                toggle(&mut world, entity, Score(random.u64(..)));
                check::<Shown>(&mut world, &mut random);
            }
        }
    });
}
