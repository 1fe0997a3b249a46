//! Query data and filters, through each way to read a `QueryState`.

use super::Step;
use super::prelude::*;
use super::state::*;
use std::sync::Mutex;

/// A step that reads one query. `$view` turns an item into something that both crates print alike.
macro_rules! read {
    ($D:ty, $F:ty) => {
        read!($D, $F, |item| item)
    };
    ($D:ty, $F:ty, |$item:pat_param| $view:expr) => {
        |s: &mut State| {
            let mut query = s.world.query_filtered::<(Entity, $D), $F>();
            let rows = query
                .iter(&s.world)
                .map(|(e, $item)| (e, show($view)))
                .collect();
            s.note_rows(rows);

            let rows = Mutex::new(Vec::new());
            (query.par_iter(&s.world))
                .for_each(|(e, $item)| rows.lock().unwrap().push((e, show($view))));
            s.note_rows(rows.into_inner().unwrap());

            let entities = [(); 6].map(|()| s.any_entity());
            let one = query
                .get(&s.world, entities[0])
                .ok()
                .map(|(_, $item)| show($view));
            s.note(one);

            let many: Vec<_> = (query.iter_many(&s.world, entities))
                .map(|result| result.ok().map(|(_, $item)| show($view)))
                .collect();
            s.note(many);
        }
    };
}

macro_rules! flags {
    ($it:expr) => {
        ($it.is_added(), $it.is_changed(), $it.into_inner())
    };
}

pub const STEPS: &[Step] = &[
    read!((&Health, &Speed), ()),
    read!((&Poison, Option<&Health>), Without<Player>),
    read!((Has<Player>, Has<Stunned>), With<Health>),
    read!(AnyOf<(&Speed, &Poison)>, Without<Stunned>),
    read!(
        Option<(&Health, &Poison)>,
        Or<(With<Stunned>, Without<Speed>)>
    ),
    read!(Ref<Health>, Changed<Health>, |health| flags!(health)),
    read!(Ref<Poison>, Added<Poison>, |poison| flags!(poison)),
    read!(&mut Speed, (Changed<Speed>, Changed<Poison>)),
    read!((), Or<(Added<Health>, Changed<Poison>)>),
    read!(
        (),
        Or<(
            (Changed<Health>, With<Stunned>),
            Or<(Added<Speed>, With<Player>)>
        )>
    ),
    read!(Widest, WidestFilter, |(a, .., n, o)| (a, n, o)),
    single,
];

type H = Has<Health>;
type Widest = (
    &'static Speed,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    H,
    (Has<Stunned>, H),
);

type W = With<Speed>;
type C = Changed<Health>;
type WidestOr = Or<(C, C, C, C, C, C, C, C, C, C, C, C, C, C, Changed<Poison>)>;
type WidestFilter = (W, W, W, W, W, W, W, W, W, W, W, W, W, W, WidestOr);

pub const LIST_EVERYTHING: Step = read!(
    (
        Option<Ref<Health>>,
        Option<Ref<Speed>>,
        Option<Ref<Poison>>,
        Has<Player>,
        Has<Stunned>
    ),
    (),
    |(health, speed, poison, player, stunned)| (
        health.map(|it| flags!(it)),
        speed.map(|it| flags!(it)),
        poison.map(|it| flags!(it)),
        (player, stunned),
    )
);

fn single(s: &mut State) {
    let mut query = s.world.query_filtered::<&Health, Changed<Health>>();
    let only = show(query.single(&s.world).ok());
    s.note(only);
}
