//! An index as a derived value of the world, and as a system parameter.

use std::any::TypeId;

use super::{Index, IndexFilter, IndexKind, Indexer, indexer::Maps, is_valid_cell};
use crate::{
    base::entity::Entity,
    component::{DISABLED, Disabled, Tracked, TypeKey},
    storage::Topic,
    system::{ParamState, ReadOnlySystemParam, SystemParam, derived},
    world::{
        TypeReader, World,
        derived::Derivation,
        feed::{Feed, News},
    },
};

#[inline]
fn skips_disabled<T: Tracked, F: IndexFilter>() -> bool {
    TypeId::of::<T>() != DISABLED && !F::names_disabled()
}

/// Takes the value from each row whose entity does not belong in the index.
#[inline]
fn drop_outsiders<T: Tracked, F: IndexFilter>(
    rows: &mut [(Entity, Option<&T>)],
    reader: TypeReader<'_, T>,
) {
    for (entity, value) in &mut *rows {
        *value = value.filter(|_| F::passes(reader, *entity));
    }
    if skips_disabled::<T, F>() && reader.cell().tables().has_had_disabled() {
        for (entity, value) in rows {
            value.take_if(|_| reader.has::<Disabled>(*entity));
        }
    }
}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> Derivation<T> for Index<'static, T, F, I> {
    type Feed = Feed<T>;
    type Value = Maps<T, I>;
    const METHOD: &'static str = "index";

    fn tested_types() -> Vec<TypeKey> {
        let mut types = Vec::new();
        F::list_types(&mut types);
        types
    }

    fn open(reader: TypeReader<'_, T>) -> Feed<T> {
        let mut markers = Vec::from_iter(Self::tested_types().iter().map(|key| key.id));
        markers.extend(skips_disabled::<T, F>().then_some(DISABLED));
        let topics = |ty| [(ty, Topic::Losses), (ty, Topic::Gains)];
        Feed::new(
            reader,
            &Vec::from_iter(markers.into_iter().flat_map(topics)),
        )
    }

    fn empty(_: TypeReader<'_, T>) -> Self::Value {
        const {
            assert!(
                !I::Kind::NEEDS_CELL || is_valid_cell(I::CELL),
                "an `Indexer` of kind `Spatial` needs a positive, finite `const CELL: f32`; make it about the usual search radius"
            );
        }
        I::Kind::empty(I::CELL)
    }

    fn catch_up(maps: &mut Self::Value, feed: &Feed<T>, reader: TypeReader<'_, T>) {
        feed.read(reader, |news| match news {
            News::Reset => *maps = Self::empty(reader),
            News::Rows(rows) => {
                drop_outsiders::<T, F>(rows, reader);
                I::Kind::put(maps, rows, I::key);
            }
        });
        I::Kind::settle(maps);
    }

    fn agrees(maps: &Self::Value, feed: &Feed<T>, reader: TypeReader<'_, T>) -> bool {
        let mut agrees = true;
        feed.peek_writes(reader, |entity, value| {
            let mut row = [(entity, Some(value))];
            drop_outsiders::<T, F>(&mut row, reader);
            agrees &= I::Kind::agrees(maps, entity, row[0].1, I::key);
        });
        agrees
    }

    fn bytes(maps: &Self::Value) -> usize {
        I::Kind::bytes(maps)
    }
}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> ReadOnlySystemParam for Index<'_, T, F, I> {}

impl<'w, T: Tracked, F: IndexFilter, I: Indexer<T>> SystemParam for Index<'w, T, F, I> {
    type Static = Index<'static, T, F, I>;
    type Item<'a> = Index<'a, T, F, I>;

    fn init(_: &mut World) -> impl ParamState<Self::Static> + use<'w, T, F, I> {
        derived::<T, Self::Static, _>(|maps| Index::new(maps))
    }
}
