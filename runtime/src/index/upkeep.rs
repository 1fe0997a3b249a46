//! An index as a derived value of the world, and as a system parameter.

use std::any::TypeId;

use super::{Index, IndexFilter, IndexKind, Indexer, indexer::Maps, is_valid_cell};
use crate::{
    base::entity::Entity,
    component::{DISABLED, Disabled, Tracked},
    system::{ParamState, ReadOnlySystemParam, SystemParam, derived},
    world::{TypeReader, World, derived::Derivation},
};

#[inline]
fn skips_disabled<T: Tracked, F: IndexFilter>() -> bool {
    TypeId::of::<T>() != DISABLED && !F::names_disabled()
}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> Derivation<T> for Index<'static, T, F, I> {
    type Value = Maps<T, I>;

    fn empty() -> Self::Value {
        const {
            assert!(
                !I::Kind::NEEDS_CELL || is_valid_cell(I::CELL),
                "an `Indexer` of kind `Spatial` needs a positive, finite `const CELL: f32`; make it about the usual search radius"
            );
        }
        I::Kind::empty(I::CELL)
    }

    fn list_markers(types: &mut Vec<TypeId>) {
        F::list_types(types);
        types.extend(skips_disabled::<T, F>().then_some(DISABLED));
    }

    #[inline]
    fn apply(maps: &mut Self::Value, rows: &mut [(Entity, Option<&T>)], reader: TypeReader<'_, T>) {
        for (entity, value) in &mut *rows {
            *value = value.filter(|_| F::passes(reader, *entity));
        }
        if skips_disabled::<T, F>() && reader.cell().tables().has_had_disabled() {
            for (entity, value) in &mut *rows {
                value.take_if(|_| reader.has::<Disabled>(*entity));
            }
        }
        I::Kind::put(maps, rows, I::key);
    }

    fn agrees(maps: &Self::Value, entity: Entity, row: &T, reader: TypeReader<'_, T>) -> bool {
        let is_skipped = skips_disabled::<T, F>() && reader.has::<Disabled>(entity);
        let member = (!is_skipped && F::passes(reader, entity)).then_some(row);
        I::Kind::agrees(maps, entity, member, I::key)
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
