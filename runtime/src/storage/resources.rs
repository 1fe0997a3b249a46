//! Resources, each in a column of at most one row.
#![expect(unsafe_code, reason = "edits a column")]

use std::any::TypeId;

use super::{Column, ColumnType, Step, Storage, column::RowStamps};
use crate::{
    base::{
        entity::Entity,
        tick::{Rebase, Stamp, Stamped},
        type_map::TypeMap,
    },
    component::{
        Resource,
        change::{Signal, Tracking},
        history::{FieldsHeader, Keeps},
    },
};

#[derive(Default)]
pub(crate) struct Resources {
    /// Invariant: `by_type` gives the place of the column of each type.
    pub columns: Vec<Column>,
    by_type: TypeMap<u32>,
    /// The resources that are out on loan, innermost last. Here a rebase finds their stamps.
    pub lent: Vec<Lent>,
}

pub(crate) struct Lent {
    pub place: u32,
    stamps: RowStamps,
    header: FieldsHeader,
}

/// A resource that is out of the world for a while.
pub(crate) struct Loan<R> {
    pub value: R,
    /// A clone for history, in case the value is written.
    before: Option<R>,
}

impl Resources {
    /// The column of `R`, if it has a value.
    #[inline]
    pub fn find<R: Resource>(&self) -> Option<&Column> {
        let place = *self.by_type.get(&TypeId::of::<R>())?;
        Some(&self.columns[place as usize]).filter(|column| column.len() != 0)
    }

    /// Whether the type has ever been a resource here.
    #[cfg(feature = "checksum")]
    pub fn knows(&self, id: TypeId) -> bool {
        self.by_type.contains_key(&id)
    }

    /// When the `R` that is out on loan was last written, as simulated time sees it.
    #[inline]
    pub fn lent_stamp<R: Resource>(&self) -> Option<Stamp> {
        let is_ours = |lent: &&Lent| self.by_type.get(&TypeId::of::<R>()) == Some(&lent.place);
        let lent = self.lent.iter().find(is_ours)?;
        Some(match R::Tracking::KEEPS {
            Keeps::Nothing => lent.stamps[Signal::Changed as usize],
            _ => lent.header.header.stamp,
        })
    }

    pub(super) fn column_at(&mut self, place: u32) -> &mut Column {
        &mut self.columns[place as usize]
    }

    pub(super) fn column_of_kind(&mut self, kind: TypeId) -> Option<&mut Column> {
        self.columns
            .iter_mut()
            .find(|column| column.ty().kind() == kind)
    }
}

impl Storage {
    fn resource_place<R: Resource>(&mut self) -> u32 {
        let Resources {
            columns, by_type, ..
        } = &mut self.resources;
        *by_type.entry(TypeId::of::<R>()).or_insert_with(|| {
            columns.push(Column::new(
                ColumnType::of_resource::<R>(),
                Some(&mut self.histories),
            ));
            (columns.len() - 1) as u32
        })
    }

    /// Whether a rewind must know of the comings and goings of `R`. One that stands in for a
    /// lent value will be gone before a rewind is allowed.
    fn logs<R: Resource>(&self, place: u32) -> bool {
        R::Tracking::KEEPS != Keeps::Nothing
            && self.undo.is_recording()
            && self.resources.lent.iter().all(|lent| lent.place != place)
    }

    /// Returns the value that this replaces, unless history keeps it.
    pub(crate) fn insert_resource<R: Resource>(&mut self, value: R, now: Stamp) -> Option<R> {
        let place = self.resource_place::<R>();
        if self.resources.column_at(place).len() != 0 {
            // SAFETY: the column is of `R` and has the row, and `&mut self` rules out any `Mut`.
            return unsafe { self.resources.column_at(place).replace(0, value, now) };
        }
        if self.logs::<R>(place) {
            self.undo.note(Step::ResourceAdded(place));
        }
        let column = self.resources.column_at(place);
        column.reserve_one();
        // SAFETY: the column is of `R`, and has room.
        unsafe { column.push(value, Entity::PLACEHOLDER.index(), now) };
        None
    }

    /// Returns a clone if a checkpoint needs the original.
    pub(crate) fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        let value = self.resources.find::<R>()?.first_value::<R>();
        let place = self.resource_place::<R>();
        if !self.logs::<R>(place) {
            return take_value(self.resources.column_at(place));
        }
        // SAFETY: the column has the value, and `&mut self` keeps writers away.
        let clone = R::Tracking::duplicate(unsafe { &*value });
        self.undo.note(Step::ResourceRemoved(place));
        self.undo
            .current()?
            .keep_removed(self.resources.column_at(place), 0, Entity::PLACEHOLDER);
        clone
    }

    /// Removes `R` until `give_back`. Until then, one with history forbids rewinds.
    pub(crate) fn lend<R: Resource>(&mut self, now: Stamp) -> Option<Loan<R>> {
        let column = self.resources.find::<R>()?;
        let (mut header, mut before) = (FieldsHeader::new(0, now), None);
        // SAFETY: the column has the row, resources are tracked, and `&mut self` keeps writers
        // away. A header is a `FieldsHeader` or its first part.
        let stamps = unsafe {
            if let Some(type_history) = column.type_history() {
                if (*type_history.recorder(true))
                    .wants_whole(column.header_at(0), R::Tracking::KEEPS == Keeps::Fields)
                {
                    before = R::Tracking::duplicate(&*column.first_value::<R>());
                }
                column
                    .header_at(0)
                    .cast::<u8>()
                    .copy_to((&raw mut header).cast(), column.header_size());
                self.undo.holds += 1;
            }
            [Signal::Added, Signal::Changed].map(|signal| column.stamps(signal)[0])
        };
        let place = self.resource_place::<R>();
        self.resources.lent.push(Lent {
            place,
            stamps,
            header,
        });
        take_value(self.resources.column_at(place)).map(|value| Loan { value, before })
    }

    /// Ends the innermost loan, which must be this one.
    pub(crate) fn give_back<R: Resource>(&mut self, loan: Loan<R>, written: bool, now: Stamp) {
        let place = self.resource_place::<R>();
        let Some(lent) = self.resources.lent.pop_if(|lent| lent.place == place) else {
            // Worlds were swapped about, and this one never lent the value.
            return drop(self.insert_resource(loan.value, now));
        };
        let column = self.resources.column_at(place);
        let stand_in = take_value::<R>(column);
        self.undo.holds -= usize::from(column.type_history().is_some());
        // SAFETY: the column is of `R`, has room for the row that it had, and `&mut self` rules out
        // any `Mut`. No checkpoint was made since `lend` decided on `before`.
        let unkept = unsafe {
            column.push(loan.value, Entity::PLACEHOLDER.index(), now);
            column.restamp(0, lent.stamps);
            column
                .header_at(0)
                .cast::<u8>()
                .copy_from((&raw const lent.header).cast(), column.header_size());
            if written {
                column.note_replaced(0, loan.before, now)
            } else {
                loan.before
            }
        };
        drop((stand_in, unkept));
    }
}

fn take_value<R: Resource>(column: &mut Column) -> Option<R> {
    assert!(column.id() == TypeId::of::<R>());
    // SAFETY: the type and the row are checked.
    (column.len() != 0).then(|| unsafe {
        column.evict(0, true);
        column.take_evicted()
    })
}

impl Stamped for Resources {
    fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        self.columns
            .iter()
            .for_each(|column| column.stamps_in_use(found));
        for Lent {
            stamps: [added, changed],
            header,
            ..
        } in &self.lent
        {
            found(&[*added, *changed, header.header.stamp]);
        }
    }

    fn renumber(&mut self, rebase: &Rebase) {
        self.columns
            .iter_mut()
            .for_each(|column| column.renumber(rebase));
        for Lent { stamps, header, .. } in &mut self.lent {
            stamps
                .iter_mut()
                .chain([&mut header.header.stamp])
                .for_each(|stamp| rebase.apply(stamp));
        }
    }
}
