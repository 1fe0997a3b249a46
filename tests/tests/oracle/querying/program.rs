//! The program. It names its ECS only through `super::names`.

use std::{marker::PhantomData, panic::catch_unwind};

use fastrand::Rng;

use super::names::*;

/// Tells entities apart, since the two hand out different ids.
#[derive(Component, Debug)]
struct Tag(usize);

#[derive(Component, Debug)]
struct Score(u32);

#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
struct Flag;

#[derive(QueryData)]
#[query_data(derive(Debug))]
struct Marks(Has<Flag>, Option<&'static Flag>, Has<Name>);

#[derive(QueryData)]
#[query_data(mutable, derive(Debug))]
struct Player {
    tag: &'static Tag,
    score: &'static mut Score,
    marks: Marks,
}

impl PlayerItem<'_, '_> {
    fn reward(&mut self) {
        self.score.0 += 1 + u32::from(self.marks.0);
    }
}

#[derive(QueryData)]
struct Holder<T: Component> {
    has: Has<T>,
    unused: PhantomData<T>,
}

#[derive(QueryFilter)]
struct Lately<T: Component> {
    changed: Changed<T>,
    either: Or<(With<Flag>, With<Disabled>)>,
}

fn matching<D: QueryData, F: QueryFilter>(world: &mut World, all: &[Entity]) -> String {
    let mut state = world.query_filtered::<(&Tag, D), F>();
    let query = state.query(world);
    let mut tags: Vec<_> = query.iter().map(|(tag, _)| tag.0).collect();
    tags.sort_unstable();
    let contained: Vec<_> = all.iter().map(|&it| query.contains(it)).collect();
    let pairs = query.iter_combinations::<2>().count();
    format!("{tags:?} {contained:?} {} {pairs}", query.count())
}

fn meet(mut players: Query<Player, Without<Flag>>) {
    let mut pairs = players.iter_combinations_mut();
    while let Some([mut a, mut b]) = pairs.fetch_next() {
        if (a.tag.0 + b.tag.0).is_multiple_of(5) {
            a.reward();
            b.reward();
        }
    }
}

fn round_down(mut scores: Populated<Mut<Score>, With<Flag>>) -> usize {
    let changed = scores.iter().filter(|score| score.is_changed()).count();
    for score in &mut scores {
        let mut points = score.map_unchanged(|score| &mut score.0);
        points.set_if_neq(*points / 2 * 2);
    }
    changed
}

pub fn run(mut rng: Rng) -> Vec<String> {
    let (mut world, mut lines) = (World::new(), Vec::new());
    let all: Vec<_> = (0..10).map(|tag| world.spawn(Tag(tag)).id()).collect();
    let round_down = world.register_system(round_down);
    for step in 0..60 {
        let mut entity = world.entity_mut(rng.choice(&all).copied().unwrap());
        match rng.u8(..10) {
            0 => _ = entity.insert(Disabled),
            1 => _ = entity.remove::<Disabled>(),
            2 => _ = entity.insert(Flag),
            3 => _ = entity.remove::<Flag>(),
            4 | 5 => _ = entity.insert(Score(step)),
            6 => _ = entity.insert(Name::new(format!("number {step}"))),
            7 => world.run_system_once(meet).unwrap(),
            8 => lines.push(format!("{:?}", world.run_system(round_down).ok())),
            _ => world.clear_trackers(),
        }
        let looks = [
            matching::<(), ()>,
            matching::<(), Allow<Disabled>>,
            matching::<(), Allow<Flag>>,
            matching::<(), With<Disabled>>,
            matching::<(), Without<Disabled>>,
            matching::<(), Added<Disabled>>,
            matching::<(), Changed<Score>>,
            matching::<(), Or<(With<Score>, With<Disabled>)>>,
            matching::<(), Or<(With<Score>, Without<Disabled>)>>,
            matching::<(), Or<(With<Score>, Allow<Disabled>)>>,
            matching::<(), Lately<Score>>,
            matching::<&Disabled, ()>,
            matching::<Option<&Disabled>, ()>,
            matching::<Has<Disabled>, ()>,
            matching::<Option<Has<Disabled>>, ()>,
            matching::<AnyOf<(&Disabled, &Flag)>, ()>,
            matching::<Holder<Disabled>, ()>,
        ];
        lines.extend(looks.map(|look| look(&mut world, &all)));
        let mut tags = world.try_query::<&Tag>().unwrap();
        lines.push(tags.iter(&world).count().to_string());
        let mut players = world.query::<Player>();
        lines.extend((all.iter()).map(|&it| format!("{:?}", players.get(&world, it).ok())));
    }
    lines
}

fn conflicts_in<A: QueryFilter + 'static, B: QueryFilter + 'static>() -> bool {
    let system = |_: Query<&mut Score, A>, _: Query<&Score, B>| {};
    catch_unwind(|| World::new().run_system_once(system).unwrap()).is_err()
}

pub fn conflicts() -> Vec<bool> {
    vec![
        conflicts_in::<(), ()>(),
        conflicts_in::<(), With<Disabled>>(),
        conflicts_in::<With<Disabled>, ()>(),
        conflicts_in::<(), Added<Disabled>>(),
        conflicts_in::<(), Allow<Disabled>>(),
        conflicts_in::<Allow<Disabled>, With<Disabled>>(),
        conflicts_in::<(), Or<(With<Disabled>, With<Flag>)>>(),
        conflicts_in::<Without<Flag>, Or<(With<Disabled>, With<Flag>)>>(),
    ]
}
