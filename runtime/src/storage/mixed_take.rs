//! Takes a bundle of transient and recorded types while a checkpoint needs the recorded originals.
#![expect(unsafe_code, reason = "gathers the parts of a bundle")]

use std::{any::Any, vec};

use super::{
    One, Parts, Storage, Visitor,
    parts::{Source, assert_distinct_types},
    writer::Cloner,
};
use crate::{
    base::entity::{Entity, Location},
    component::{Component, is_transient},
};

/// Clones each recorded part.
struct Clones<'a>(Cloner<'a>, Vec<Box<dyn Any>>);

impl Visitor for Clones<'_> {
    fn visit<T: Component>(&mut self) {
        if const { !is_transient::<T>() } {
            // SAFETY: a cloner checks each type itself.
            self.1.push(Box::new(unsafe { self.0.take::<T>() }));
        }
    }
}

/// Gives a transient part from the storage, and any other from `clones`.
struct Mixed<'a> {
    storage: &'a mut Storage,
    entity: Entity,
    location: Location,
    clones: vec::IntoIter<Box<dyn Any>>,
}

impl Source for Mixed<'_> {
    unsafe fn take<T: Component>(&mut self) -> T {
        let part = if const { is_transient::<T>() } {
            (self.storage.take(self.entity, &mut self.location)).map(|One(value)| value)
        } else {
            (self.clones.next()).and_then(|clone| Some(*clone.downcast().ok()?))
        };
        part.expect("the entity had every part")
    }
}

impl Storage {
    /// The entity has all of `P`, and keeps the recorded parts. Those are cloned first, so that a panic
    /// in a `clone` changes nothing.
    pub(super) fn take_transients_and_clone_others<P: Parts>(
        &mut self,
        entity: Entity,
        location: Location,
    ) -> P {
        assert_distinct_types::<P>();
        let cloner = Cloner {
            storage: self,
            entity,
            location,
        };
        let mut clones = Clones(cloner, Vec::new());
        P::visit(&mut clones);
        let mut mixed = Mixed {
            clones: clones.1.into_iter(),
            storage: self,
            entity,
            location,
        };
        // SAFETY: this source checks each type itself.
        unsafe { P::take(&mut mixed) }
    }
}
