//! Replacing the ids that a value holds.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
    hash::{BuildHasher, Hash},
    mem,
};

use super::{Entity, EntityHashMap, EntityHashSet};

/// Says which entity stands for which.
pub trait EntityMapper {
    /// The entity that stands for `source`, which may be itself.
    fn get_mapped(&mut self, source: Entity) -> Entity;

    /// Has `target` stand for `source`, if the mapper can learn.
    fn set_mapped(&mut self, source: Entity, target: Entity);
}

/// Each entity stands for itself.
impl EntityMapper for () {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        source
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// The second stands for the first.
impl EntityMapper for (Entity, Entity) {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        if source == self.0 { self.1 } else { source }
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// An entity that is not a key stands for itself.
impl EntityMapper for EntityHashMap<Entity> {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        self.get(&source).copied().unwrap_or(source)
    }

    fn set_mapped(&mut self, source: Entity, target: Entity) {
        self.insert(source, target);
    }
}

impl EntityMapper for &mut dyn EntityMapper {
    fn get_mapped(&mut self, source: Entity) -> Entity {
        (**self).get_mapped(source)
    }

    fn set_mapped(&mut self, source: Entity, target: Entity) {
        (**self).set_mapped(source, target);
    }
}

/// A value that holds ids of entities. Derive it, and put `#[entities]` on the fields that do.
///
/// ```
/// # use pagemark::all::*;
/// #[derive(MapEntities)]
/// struct Order {
///     #[entities]
///     escorts: Vec<Entity>,
///     speed: f32,
/// }
///
/// let mut world = World::new();
/// let [old, new] = [(); 2].map(|()| world.spawn_empty().id());
/// let mut order = Order { escorts: vec![old], speed: 1.0 };
/// order.map_entities(&mut (old, new));
/// assert_eq!(order.escorts, [new]);
/// ```
#[diagnostic::on_unimplemented(
    message = "the entities in `{Self}` cannot be mapped",
    note = "derive or implement `MapEntities` for `{Self}`, or remove `#[entities]` from the field",
    note = "a map needs it for both its keys and its values"
)]
pub trait MapEntities {
    /// Replaces each id by the one that stands for it.
    fn map_entities<E: EntityMapper>(&mut self, entity_mapper: &mut E);
}

fn mapped<T: MapEntities>(mut value: T, mapper: &mut impl EntityMapper) -> T {
    value.map_entities(mapper);
    value
}

macro_rules! map_entities {
    ($([$($params:tt)*] $type:ty: |$this:pat_param, $mapper:pat_param| $body:expr;)*) => {$(
        impl<$($params)*> MapEntities for $type {
            fn map_entities<E: EntityMapper>(&mut self, entity_mapper: &mut E) {
                let ($this, $mapper) = (self, entity_mapper);
                $body
            }
        }
    )*};
}

map_entities! {
    [] (): |_, _| ();
    [] Entity: |this, mapper| *this = mapper.get_mapped(*this);
    [T: MapEntities + ?Sized] Box<T>: |this, mapper| T::map_entities(this, mapper);
    [T: MapEntities] [T]: |this, mapper| this.iter_mut().for_each(|it| it.map_entities(mapper));
    [T: MapEntities, const N: usize] [T; N]: |this, mapper| this[..].map_entities(mapper);
    [T: MapEntities] Vec<T>: |this, mapper| this[..].map_entities(mapper);
    [T: MapEntities] VecDeque<T>: |this, mapper| this.make_contiguous().map_entities(mapper);
    [T: MapEntities] Option<T>: |this, mapper| this.as_mut_slice().map_entities(mapper);
    [] EntityHashSet: |this, mapper| (**this).map_entities(mapper);
    [T: MapEntities + Ord] BTreeSet<T>: |this, mapper| {
        *this = mem::take(this).into_iter().map(|it| mapped(it, mapper)).collect();
    };
    [T: MapEntities + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>: |this, mapper| {
        *this = this.drain().map(|it| mapped(it, mapper)).collect();
    };
    [K: MapEntities + Ord, V: MapEntities] BTreeMap<K, V>: |this, mapper| {
        let pairs = mem::take(this).into_iter();
        *this = pairs.map(|(key, value)| (mapped(key, mapper), mapped(value, mapper))).collect();
    };
    [K: MapEntities + Eq + Hash, V: MapEntities, S: BuildHasher + Default] HashMap<K, V, S>: |this, mapper| {
        let pairs = this.drain();
        *this = pairs.map(|(key, value)| (mapped(key, mapper), mapped(value, mapper))).collect();
    };
    [V: MapEntities] EntityHashMap<V>: |this, mapper| (**this).map_entities(mapper);
}
