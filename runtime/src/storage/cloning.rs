//! Copies of values whose types are known only at run time, and their insert.
#![expect(unsafe_code, reason = "reads values from columns, and moves a row")]

use std::any::TypeId;

use super::{
    ABSENT, Column, ColumnType, Step, Storage,
    edits::move_row,
    events::{Cause, EventKind},
    required::{Required, Slot},
};
use crate::{
    base::{
        entity::{Entity, EntityMapper, Location},
        tick::Stamp,
    },
    component::{Component, SortSources, TypeInfo, required::Resolver},
};

/// What cloning needs of a type. A type has code only for the parts that apply to it.
///
/// Each `*const u8` must point at a value of the type, which nobody writes meanwhile.
pub(super) struct Cloning {
    copy: Option<CopyValue>,
    list_required: Option<fn(&mut Resolver<Required>)>,
    links: Option<(TypeId, ListSources, SortSources)>,
}

type CopyValue = unsafe fn(*const u8, &mut dyn EntityMapper) -> Box<dyn Slot>;
type ListSources = unsafe fn(*const u8, &mut Vec<Entity>);

impl Cloning {
    pub const fn of<T: Component>() -> Self {
        Self {
            copy: if T::CLONE_FN.is_some() {
                Some(copy::<T>)
            } else {
                None
            },
            list_required: if T::HAS_REQUIRED {
                Some(T::list_required)
            } else {
                None
            },
            links: match T::LINKED_SOURCES {
                Some((relationship, _, sort)) => Some((relationship, list_sources::<T>, sort)),
                None => None,
            },
        }
    }
}

unsafe fn copy<T: Component>(value: *const u8, mut mapper: &mut dyn EntityMapper) -> Box<dyn Slot> {
    // SAFETY: the contract of `Cloning`.
    let mut copy = const { T::CLONE_FN }.expect("`of` has checked")(unsafe { &*value.cast() });
    T::map_entities(&mut copy, &mut mapper);
    Box::new((None::<fn() -> T>, Some(copy)))
}

unsafe fn list_sources<T: Component>(value: *const u8, sources: &mut Vec<Entity>) {
    let (_, list, _) = T::LINKED_SOURCES.expect("`of` has checked");
    // SAFETY: the contract of `Cloning`.
    list(unsafe { &*value.cast() }, sources);
}

impl ColumnType {
    pub(crate) fn is_clone(&self) -> bool {
        self.details.cloning.copy.is_some()
    }

    /// The relationship whose sources this type lists, if they are despawned with it, and how to sort them.
    pub(crate) fn linked_relationship(&self) -> Option<(TypeId, SortSources)> {
        self.details
            .cloning
            .links
            .map(|(relationship, _, sort)| (relationship, sort))
    }

    /// All that this type requires.
    pub(crate) fn required_types(&self) -> impl Iterator<Item = TypeId> + use<> {
        required_by(&[*self]).into_iter().map(|it| it.ty.key().id)
    }
}

/// What `types` require and lack.
fn required_by(types: &[ColumnType]) -> Vec<Required> {
    if types
        .iter()
        .all(|ty| ty.details.cloning.list_required.is_none())
    {
        return Vec::new();
    }
    let mut resolver = Resolver::new();
    for ty in types {
        resolver.add_listed(
            ty.info(),
            ty.details.cloning.list_required.unwrap_or(|_| {}),
        );
    }
    resolver.finish().0
}

/// A value that waits for its entity. Invariant: the slot has it.
pub(crate) struct Copied {
    ty: &'static TypeInfo,
    /// A `ColumnType` is too large to keep for each value of a tree.
    describe: fn() -> ColumnType,
    slot: Box<dyn Slot>,
}

impl Copied {
    pub fn ty(&self) -> &'static TypeInfo {
        self.ty
    }
}

/// These panic if an entity does not exist. `&mut self` keeps writers away.
impl Storage {
    fn column_of(&self, ty: &TypeInfo, entity: Entity) -> (&Column, usize) {
        let location = self.directory.locate(entity).expect("it is alive");
        (self.find(ty.id, ty.sparse, entity, location)).expect("it has the value")
    }

    /// Appends the entity's types, in the order of `list_members`.
    pub(crate) fn list_types(&self, entity: Entity, types: &mut Vec<ColumnType>) {
        let (location, mut members) = (self.directory.locate(entity), Vec::new());
        self.list_members(location.expect("it is alive"), true, &mut members);
        types.extend(members.iter().map(|ty| *self.column_of(ty, entity).0.ty()));
    }

    /// Appends the entities that the entity's `ty` lists, if it has a `linked_relationship`.
    pub(crate) fn list_linked(
        &mut self,
        entity: Entity,
        ty: &ColumnType,
        sources: &mut Vec<Entity>,
    ) {
        let (column, row) = self.column_of(ty.info(), entity);
        if let Some((_, list, _)) = column.ty().details.cloning.links {
            // SAFETY: the function is of the column's type, and the row is live.
            unsafe { list(column.value_at(row), sources) };
        }
    }

    /// Clones the entity's values of `types`, which are all `Clone`, and makes what those require.
    pub(crate) fn copy_values(
        &mut self,
        entity: Entity,
        types: &[ColumnType],
        mapper: &mut dyn EntityMapper,
    ) -> Vec<Copied> {
        let copied = |ty: &ColumnType, slot| Copied {
            ty: ty.info(),
            describe: ty.details.describe,
            slot,
        };
        let mut values = Vec::with_capacity(types.len());
        for ty in types {
            let (column, row) = self.column_of(ty.info(), entity);
            let copy = column.ty().details.cloning.copy.expect("it is `Clone`");
            // SAFETY: the function is of the column's type, and the row is live.
            values.push(copied(column.ty(), unsafe {
                copy(column.value_at(row), mapper)
            }));
        }
        for Required { ty, mut slot, .. } in required_by(types) {
            slot.make();
            values.push(copied(&ty, slot));
        }
        values
    }

    /// Inserts `values` with one move.
    ///
    /// # Panics
    /// If a type is there twice, or the entity has it. Nothing has changed then.
    pub(crate) fn insert_copies(&mut self, entity: Entity, mut values: Vec<Copied>, now: Stamp) {
        let mut at = self.directory.locate(entity).expect("it is alive");
        let mut columns = Vec::from_iter(self.tables[at.table].columns().iter().map(|it| *it.ty()));
        let old = columns.len();
        for value in &values {
            let ty = (value.describe)();
            let is_new = !self.has(value.ty, entity, at)
                && columns.iter().all(|it| it.key().id != value.ty.id);
            assert!(is_new, "a clone gets each type once");
            self.note_type(&ty);
            columns.extend((!value.ty.sparse).then_some(ty));
        }
        if columns.len() != old {
            let target = self.tables.table_for(columns, &mut self.histories);
            at = self.move_to_wider(entity, at, target);
            let table = &mut self.tables.all_mut()[target as usize];
            for value in values.iter_mut().filter(|it| !it.ty.sparse) {
                let column = table
                    .column_of(value.ty.id)
                    .expect("the table was made for it");
                value
                    .slot
                    .push_onto(&mut table.columns[column], entity, now);
            }
        }
        for value in &mut values {
            if value.ty.sparse {
                value.slot.insert(self, entity, at, now);
            } else {
                (self.events).announce(EventKind::Added, value.ty.id, &[entity], Cause::Insert);
            }
        }
    }

    /// Moves a row to a table that has all its columns. The caller must fill the others at once.
    fn move_to_wider(&mut self, entity: Entity, from: Location, target: u32) -> Location {
        let place = |column: &Column| self.tables[target].column_of(column.id());
        let columns = self.tables[from.table].columns().iter();
        let moves =
            Vec::from_iter(columns.map(|it| place(it).map_or(ABSENT, |index| index as u32)));
        assert!(!moves.contains(&ABSENT));
        self.undo.note(Step::Moved(entity, from));
        let (directory, tables) = (&mut self.directory, self.tables.all_mut());
        // SAFETY: `moves` was worked out from the two tables, and leaves no column behind.
        unsafe { move_row(directory, tables, from, target, &moves, |_, _| {}) }
    }
}
