//! Read-only queries, each compared with the model through every way to run it.

use crate::expect::{Admits, Digest, Predict};
use crate::model::{Model, Row};
use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::{each_of, each_tracked};
use std::sync::Mutex;

/// A world between two edits.
pub struct Scene<'a> {
    world: &'a World,
    model: &'a Model,
    /// The order of an unfiltered query, which every other query must keep.
    order: Vec<&'a Row>,
}

impl<'a> Scene<'a> {
    pub fn new(world: &'a World, model: &'a Model) -> Self {
        let mut unseen: Vec<_> = model.rows.iter().map(Some).collect();
        let mut claim = |entity| unseen[model.place(entity)?].take();
        let order: Vec<_> = (world.query::<Entity>().iter(world))
            .map(|entity| claim(entity).expect("a live entity, seen once"))
            .collect();
        assert_eq!(order.len(), model.rows.len(), "entities are missing");
        Self {
            world,
            model,
            order,
        }
    }
}

/// A query that is kept for a whole run, so it also meets tables newer than itself.
pub type Probe = Box<dyn FnMut(&Scene, &mut Rng)>;

type Answer = (Entity, u64);

fn answer((entity, item): (Entity, impl Digest)) -> Answer {
    (entity, item.digest())
}

/// Takes `head` items by `next` and the rest by `fold`, checking `size_hint` on the way.
fn drain<D: Digest>(
    mut items: impl Iterator<Item = (Entity, D)>,
    head: usize,
    len: usize,
) -> Vec<Answer> {
    let mut answers = Vec::new();
    loop {
        check_hint(items.size_hint(), len.saturating_sub(answers.len()));
        if answers.len() == head {
            break;
        }
        match items.next() {
            Some(item) => answers.push(answer(item)),
            None => break,
        }
    }
    items.fold(answers, |mut answers, item| {
        answers.push(answer(item));
        answers
    })
}

fn check_hint((least, most): (usize, Option<usize>), left: usize) {
    let holds = least <= left && most.is_none_or(|most| left <= most);
    assert!(holds, "size_hint gave ({least}, {most:?}) with {left} left");
}

/// Reports only the first difference, as the lists can be huge.
#[track_caller]
fn compare(query: &str, way: &str, found: &[Answer], expected: &[Answer]) {
    for at in 0..found.len().max(expected.len()) {
        assert_eq!(
            found.get(at),
            expected.get(at),
            "item {at} of {query} by {way}"
        );
    }
}

macro_rules! probe {
    ($world:expr, $D:ty, $F:ty) => {{
        let mut query = $world.query_filtered::<(Entity, $D), $F>();
        Box::new(move |scene: &Scene, rng: &mut Rng| {
            let (world, name) = (scene.world, std::any::type_name::<($D, $F)>());
            let predict = |row: &Row| match <$F>::admits(row) {
                true => Some((row.entity, <$D>::predict(row)?)),
                false => None,
            };
            let mut expected: Vec<_> = scene.order.iter().filter_map(|row| predict(row)).collect();

            let single = query.single(world).ok().map(answer);
            let only = expected.first().copied().filter(|_| expected.len() == 1);
            assert_eq!(single, only, "{name} by single");

            let hits = expected
                .iter()
                .step_by(expected.len() / 4 + 1)
                .map(|hit| hit.0);
            for entity in hits.chain(scene.model.pick(rng, 4)) {
                let found = query.get(world, entity).ok().map(answer);
                assert_eq!(
                    found,
                    scene.model.row(entity).and_then(predict),
                    "{name} by get"
                );
            }

            let mut found = Vec::new();
            let way = match rng.u8(..4) {
                0 => {
                    for item in query.iter(world) {
                        found.push(answer(item));
                    }
                    "for"
                }
                1 => {
                    query.iter(world).for_each(|item| found.push(answer(item)));
                    "for_each"
                }
                2 => {
                    let head = rng.usize(..=expected.len() + 1);
                    found = drain(query.iter(world), head, expected.len());
                    "next, then fold"
                }
                _ => {
                    let shared = Mutex::new(&mut found);
                    (query.par_iter(world))
                        .for_each(|item| shared.lock().unwrap().push(answer(item)));
                    found.sort();
                    expected.sort();
                    "par_iter"
                }
            };
            compare(name, way, &found, &expected);
        }) as Probe
    }};
}

/// `Changed<T>` for each tracked component, beside that component's mask.
pub fn changes(world: &World) -> Vec<(u32, Probe)> {
    each_tracked!(T => (T::MASK, probe!(world, Ref<T>, Changed<T>))).into()
}

type AnyChanged = Or<(
    Changed<Plain>,
    Changed<PlainSparse>,
    Changed<Page16>,
    Changed<Page16Sparse>,
    Changed<Page256>,
    Changed<Page256Sparse>,
    Changed<Page4096>,
    Changed<Page4096Sparse>,
    Changed<Marker>,
    Changed<MarkerSparse>,
    Changed<Aligned>,
    Changed<AlignedSparse>,
    Changed<Owner>,
    Changed<OwnerSparse>,
)>;

type Refs<A, B> = (Option<Ref<'static, A>>, Option<Ref<'static, B>>);

/// Everything that the model knows of an entity.
type Everything = (
    (Option<&'static Untracked>, Option<&'static UntrackedSparse>),
    Refs<Plain, PlainSparse>,
    Refs<Page16, Page16Sparse>,
    Refs<Page256, Page256Sparse>,
    Refs<Page4096, Page4096Sparse>,
    Refs<Marker, MarkerSparse>,
    Refs<Aligned, AlignedSparse>,
    Refs<Owner, OwnerSparse>,
);

pub fn everything(world: &World) -> Probe {
    probe!(world, Everything, ())
}

/// Filters and data in the combinations that take different paths.
pub fn combinations(world: &World) -> Vec<Probe> {
    macro_rules! probes {
        ($($D:ty, $F:ty;)*) => { vec![$(probe!(world, $D, $F)),*] };
    }
    let mut all = probes! {
        (), AnyChanged;
        (&Page256, &Untracked), ();
        (&Plain, &Page16Sparse, &UntrackedSparse), ();
        (Has<Marker>, Has<MarkerSparse>, Has<Untracked>), ();
        AnyOf<(&Page16, &Owner)>, ();
        AnyOf<(&Aligned, Ref<PlainSparse>)>, ();
        AnyOf<(&OwnerSparse, (&Plain, &AlignedSparse))>, Changed<Page256>;
        Option<(&Page16, &Page256Sparse)>, Changed<Page4096>;
        Option<AnyOf<(&MarkerSparse, &Marker)>>, Added<Page16>;
        &UntrackedSparse, Changed<Page16>;
        &Page16, Changed<Page256Sparse>;
        (), (With<Plain>, Without<Marker>);
        (), (With<PlainSparse>, Without<MarkerSparse>);
        (), Without<Page16Sparse>;
        (), (With<Plain>, Without<Plain>);
        (), (Changed<Page16>, Changed<Page4096>);
        (), (Changed<Plain>, Changed<Page256>);
        (), (Changed<Page256>, Changed<Page16Sparse>);
        (), (Changed<PlainSparse>, Added<Page256Sparse>);
        (), (Changed<Page256>, Added<Page256>);
        (), (Changed<Page16>, Without<PlainSparse>);
        (), (Changed<Page4096Sparse>, With<Untracked>, Without<Owner>);
        (), Or<(Changed<Page16>,)>;
        (), Or<(Changed<Page16>, Changed<Page256>, Changed<Page4096>)>;
        (), Or<(Changed<Plain>, Changed<Aligned>)>;
        (), Or<(Changed<Page256>, Changed<Page256Sparse>)>;
        (), Or<(Added<PlainSparse>, Changed<Page16Sparse>)>;
        (), Or<(Changed<Page16>, With<Marker>)>;
        (), Or<(Changed<Page256>, Without<Plain>)>;
        (), Or<(Added<Page4096>, Without<PlainSparse>)>;
        (), Or<(With<MarkerSparse>, With<Owner>)>;
        (), Or<((Changed<Page16>, With<Owner>), (Changed<Plain>, Without<Owner>))>;
        (), Or<((Changed<Page256>, With<UntrackedSparse>), Or<(Added<Plain>, Changed<Marker>)>)>;
        Refs<Page16, OwnerSparse>, (
            Or<(Changed<Page16>, Changed<PlainSparse>)>,
            Or<(Changed<Page256>, Without<Page4096Sparse>)>,
        );
    };
    all.extend(each_of!(T => probe!(world, &T, Added<T>);
        Plain, PlainSparse, Page16, Page16Sparse, Page256, Page256Sparse, Page4096, Marker));
    all
}
