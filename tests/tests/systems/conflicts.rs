//! Parameters that could alias are refused, and all others are not.
#![expect(clippy::type_complexity, reason = "the types are the test")]

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::panic_message;

fn problem<M>(system: impl IntoSystem<(), (), M>) -> Option<String> {
    let error = schedule(system).initialize(&mut World::new()).err();
    error.map(|error| error.to_string())
}

macro_rules! refused {
    ($($first:ty, $second:ty => $($word:literal),*;)*) => {$(
        let culprit = |_: $first, _: $second| {};
        let message = problem(culprit).expect(stringify!($first, $second));
        assert_mentions(&message, &["conflicts::", $($word),*]);
        assert!(problem(|_: $second, _: $first| {}).is_some());
    )*};
}

macro_rules! allowed {
    ($($first:ty, $second:ty;)*) => {$(
        assert_eq!(problem(|_: $first, _: $second| {}), None);
        assert_eq!(problem(|_: $second, _: $first| {}), None);
    )*};
}

#[test]
fn parameters_that_may_alias_are_refused() {
    refused! {
        Query<&mut A>, Query<&A> => "writes `systems::support::A`", "`Without`", "`ParamSet`";
        Query<&mut A>, Query<(), Changed<A>> => "writes `systems::support::A`";
        Query<&mut A>, Option<Single<Ref<A>>> => "writes `systems::support::A`";
        Query<(&mut B, Option<&A>)>, Query<&mut B, Without<A>> => "writes `systems::support::B`";
        Query<(&mut B, Has<A>)>, Query<&mut B, Without<A>> => "writes `systems::support::B`";
        Query<(&mut B, AnyOf<(&A, &Sparse)>)>, Query<&mut B, Without<A>> => "writes `systems::support::B`";
        Query<&mut B, Or<(With<A>, Added<Sparse>)>>, Query<&mut B, Without<A>> => "writes `systems::support::B`";
        Query<&mut B, Or<(With<A>, ())>>, Query<&mut B, Without<A>> => "writes `systems::support::B`";
        Query<(&mut A, Option<(&B, &A)>)>, () => "borrows `systems::support::A`";
        ParamSet<(Query<AnyOf<(&mut A, &mut A)>>,)>, () => "borrows `systems::support::A`";
        ResMut<Score>, Res<Score> => "resource `systems::support::Score`";
        MessageWriter<Ping>, MessageReader<Ping> => "Ping", "`ParamSet`", "`MessageWriter<", "`MessageReader<";
        MessageWriter<Ping>, Res<Messages<Ping>> => "Ping";
        &World, Query<&mut A> => "`&World` reads everything";
        &World, ResMut<Score> => "Score";
        &mut World, &World => "only beside `Local`", "`&mut World` and `&World`";
        &mut World, &mut World => "only beside `Local`";
        &mut World, Query<Entity> => "only beside `Local`";
        &mut World, Commands => "only beside `Local`";
        &mut World, RemovedComponents<A> => "only beside `Local`", "`RemovedComponents<";
        ParamSet<(&mut World, Query<&A>)>, () => "in no `ParamSet`";
        ParamSet<(Query<&B>, Query<&mut A>)>, Query<&A> => "support::A";
        ParamSet<(Query<&mut A>,)>, ParamSet<(Query<&B>, Query<&A>)> => "support::A";
        ParamSet<((Query<&mut A>, Query<&A>), Res<Score>)>, () => "support::A";
    }
}

#[test]
fn parameters_that_cannot_alias_are_allowed() {
    allowed! {
        Query<&mut A, With<B>>, Query<&mut A, Without<B>>;
        Query<&mut A, Changed<Sparse>>, Query<&mut A, Without<Sparse>>;
        Query<(&mut B, AnyOf<(&A, &Sparse)>)>, Query<&mut B, (Without<A>, Without<Sparse>)>;
        Query<&mut B, Or<((With<A>, With<Sparse>), (Without<A>, Without<Sparse>))>>,
            Query<&B, Or<((With<A>, Without<Sparse>), (Without<A>, With<Sparse>))>>;
        Query<&mut A>, Query<Has<A>, With<A>>;
        Query<&mut Score>, ResMut<Score>;
        Query<&mut A>, RemovedComponents<A>;
        &World, (Query<&A>, Commands, MessageReader<Ping>);
        &mut World, Local<u8>;
        ParamSet<(&World, Query<&mut A>, ParamSet<(ResMut<Score>, Res<Score>)>)>, Commands;
    }
}

#[test]
fn queries_that_a_sparse_filter_keeps_apart_track_their_own_rows() {
    fn both(
        mut marked: Query<&mut A, (With<Sparse>, Changed<A>)>,
        mut others: Query<&mut A, (Without<Sparse>, Changed<A>)>,
    ) -> (usize, usize) {
        let mut held: Vec<_> = marked.iter_mut().collect();
        let found = others.iter_mut().map(|mut a| a.0 += 1).count();
        held.iter_mut().for_each(|a| a.0 += 1);
        (held.len(), found)
    }
    let changed = |rows: Query<(), Changed<A>>| rows.iter().len();
    let mut world = World::new();
    let all: Vec<_> = world.spawn_batch((0..6_000).map(A)).collect();
    all.iter()
        .step_by(3)
        .for_each(|&row| _ = world.entity_mut(row).insert(Sparse(0)));
    assert_eq!(world.run_system_cached(both).unwrap(), (2_000, 4_000));
    all.iter()
        .step_by(100)
        .for_each(|&row| world.get_mut::<A>(row).unwrap().0 += 1);
    world.run_system_cached(changed).unwrap();
    assert_eq!(world.run_system_cached(both).unwrap(), (20, 40));
    assert_eq!(world.run_system_cached(changed).unwrap(), 60);
}

#[test]
fn a_refused_system_is_refused_every_time_and_nothing_runs() {
    fn greedy(_: ResMut<Score>, _: ResMut<Score>) {}
    let mut world = World::new();
    let mut schedule = schedule((|mut commands: Commands| _ = commands.spawn(A(0)), greedy));
    for _ in 0..2 {
        assert_mentions(
            &panic_message(|| schedule.run(&mut world)),
            &["greedy", "Score"],
        );
        assert_mentions(
            &panic_message(|| world.run_system_cached(greedy)),
            &["greedy"],
        );
    }
    assert_eq!(count::<A>(&world), 0);
}

#[test]
fn another_world_is_refused() {
    let (mut home, mut other) = (World::new(), World::new());
    let mut tied = schedule(|| {});
    tied.run(&mut home);
    assert_mentions(&panic_message(|| tied.run(&mut other)), &["another world"]);

    let id = home.register_system(|| {});
    other.register_system(|| {});
    assert_mentions(
        &other.run_system(id).unwrap_err().to_string(),
        &["another world"],
    );

    let swap = |world: &mut World| *world = World::new();
    let mut swapping = schedule((swap, |_: Query<&A>| {}));
    assert_mentions(
        &panic_message(|| swapping.run(&mut home)),
        &["another world"],
    );

    let swap_later = move |mut commands: Commands| commands.queue(swap);
    let mut swapping = schedule((swap_later, |mut commands: Commands| {
        _ = commands.spawn(A(0))
    }));
    assert_mentions(
        &panic_message(|| swapping.run(&mut other)),
        &["another world"],
    );
    assert_eq!(count::<A>(&other), 0);
}

#[test]
fn messages_name_types_as_users_write_them() {
    let mut world = World::new();
    let pair = |_: Query<(Entity, &mut A), With<B>>, _: Single<Ref<A>>| {};
    let missing = |_: Res<Messages<Ping>>| {};
    let cases = [
        (
            problem(pair).unwrap(),
            "`Query<(Entity, &mut systems::support::A), With<systems::support::B>>` and `Single<Ref<systems::support::A>>`",
        ),
        (
            problem(|_: MessageWriter<Ping>, _: MessageReader<Ping>| {}).unwrap(),
            "the resource `Messages<systems::support::Ping>`",
        ),
        (
            problem(|_: Query<(&mut A, Ref<A>)>| {}).unwrap(),
            "`Query<(&mut systems::support::A, Ref<systems::support::A>)>` borrows",
        ),
        (
            (world.query::<Entity>().single(&world).unwrap_err()).to_string(),
            "`Query<Entity>` should",
        ),
        (
            world.run_system_once(missing).unwrap_err().to_string(),
            "the resource `Messages<systems::support::Ping>`",
        ),
        (
            panic_message(|| schedule((|| {}).run_if(resource_changed::<Score>)).run(&mut world)),
            "`resource_changed<systems::support::Score>` needs",
        ),
    ];
    for (message, expected) in cases {
        assert_mentions(&message, &[expected]);
        assert!(!message.contains("pagemark::"), "{message}");
    }
}
