//! The world's resources.

use std::sync::Arc;

use super::{Extension, World, WorldId};
use crate::{
    base::name::Name,
    component::{
        Resource, ResourceKind,
        change::{Mut, Ref, WriteFlag},
        history::SideHistory,
    },
    storage::Loan,
};

/// A value that can be made from a world. Every [`Default`] type is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no initial value",
    note = "implement `Default` or `FromWorld` for it, or give a value to `insert_resource`"
)]
pub trait FromWorld {
    /// Makes the value.
    fn from_world(world: &mut World) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> FromWorld for T {
    fn from_world(_: &mut World) -> Self {
        Self::default()
    }
}

impl World {
    /// Stores a resource. Replacing one counts as a write, and not as an addition.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Resource)]
    /// struct Score(u32);
    ///
    /// let mut world = World::new();
    /// world.insert_resource(Score(0));
    /// world.resource_mut::<Score>().0 += 5;
    /// assert_eq!(world.resource::<Score>().0, 5);
    /// ```
    pub fn insert_resource<R: Resource>(&mut self, value: R) {
        if let Some(extension) = extension_of::<R>() {
            self.register_extension(*extension);
        }
        self.storage.insert_resource(value, self.clock.now());
        self.flush_after_edit_of::<R>();
    }

    /// The crate's own resources come and go where no command may run.
    #[inline]
    fn flush_after_edit_of<R: Resource>(&mut self) {
        if let ResourceKind::User = R::KIND {
            self.flush_implicitly();
        }
    }

    /// Stores the initial value of `R`, unless the world has an `R`.
    pub fn init_resource<R: Resource + FromWorld>(&mut self) {
        if !self.contains_resource::<R>() {
            let value = R::from_world(self);
            self.insert_resource(value);
        }
    }

    /// The `R` for writing, after storing its initial value if there is none.
    pub fn get_resource_or_init<R: Resource + FromWorld>(&mut self) -> Mut<'_, R> {
        self.init_resource::<R>();
        self.resource_mut()
    }

    /// The `R` for writing, after storing what `make` returns if there is none.
    pub fn get_resource_or_insert_with<R: Resource>(
        &mut self,
        make: impl FnOnce() -> R,
    ) -> Mut<'_, R> {
        if !self.contains_resource::<R>() {
            self.insert_resource(make());
        }
        self.resource_mut()
    }

    /// Removes and returns the `R`, if there is one. If a checkpoint needs it, this is a clone.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        let removed = self.storage.remove_resource();
        removed.inspect(|_| self.flush_after_edit_of::<R>())
    }

    /// Whether the world has an `R`.
    #[inline]
    #[must_use]
    pub fn contains_resource<R: Resource>(&self) -> bool {
        self.storage.resources().find::<R>().is_some()
    }

    /// The `R`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource<R: Resource>(&self) -> &R {
        expect_resource::<R, _>(self.get_resource())
    }

    /// The `R`, and whether it has changed.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource_ref<R: Resource>(&self) -> Ref<'_, R> {
        expect_resource::<R, _>(self.get_resource_ref())
    }

    /// The `R` for writing.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn resource_mut<R: Resource>(&mut self) -> Mut<'_, R> {
        expect_resource::<R, _>(self.get_resource_mut())
    }

    /// Takes the `R` out of the world while `scope` runs, so that it can use both.
    ///
    /// The value goes back even if `scope` panics, and replaces any `R` that `scope` inserted. A
    /// write to it is dated to that moment.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Resource, Default)]
    /// struct Squad(Vec<Entity>);
    ///
    /// let mut world = World::new();
    /// world.init_resource::<Squad>();
    /// world.resource_scope(|world, mut squad: Mut<Squad>| squad.0.push(world.spawn_empty().id()));
    /// assert_eq!(world.resource::<Squad>().0.len(), 1);
    /// ```
    ///
    /// # Panics
    /// If there is no `R`.
    #[track_caller]
    pub fn resource_scope<R: Resource, U>(
        &mut self,
        scope: impl FnOnce(&mut World, Mut<'_, R>) -> U,
    ) -> U {
        let seen = expect_resource::<R, _>(self.get_resource_ref::<R>());
        let was = [seen.is_added(), seen.is_changed()];
        let _events = extension_of::<R>().map(|extension| {
            let events = self.collect_history_events();
            (extension.begin_loan)(self, Arc::downgrade(&events));
            events
        });
        let loan = self.storage.lend::<R>(self.clock.now());
        // The world's clock can move meanwhile, so a write only sets a flag, and is dated later.
        let mut borrower = Borrower {
            lender: self.id,
            world: self,
            loan,
            written: WriteFlag::new(),
        };
        let mut scratch = SideHistory::new::<R>();
        let loan = borrower.loan.as_mut().expect("it was found just above");
        let value = borrower.written.watch(&mut loan.value, was, &mut scratch);
        let output = scope(borrower.world, value);
        drop(borrower);
        self.flush_after_edit_of::<R>();
        output
    }
}

#[inline]
fn extension_of<R: Resource>() -> Option<&'static Extension> {
    let ResourceKind::Extension(extension) = R::KIND else {
        return None;
    };
    Some(extension.downcast_ref().expect("it is an `Extension`"))
}

/// Gives a resource back, however its scope ends.
struct Borrower<'w, R: Resource> {
    world: &'w mut World,
    lender: WorldId,
    loan: Option<Loan<R>>,
    written: WriteFlag,
}

impl<R: Resource> Drop for Borrower<'_, R> {
    fn drop(&mut self) {
        let Some(loan) = self.loan.take() else { return };
        if self.world.id == self.lender {
            let now = self.world.clock.now();
            (self.world.storage).give_back(loan, self.written.is_set(), now);
        } else {
            // The scope has put another world here, which may have a loan of its own.
            self.world.insert_resource(loan.value);
        }
        if let Some(extension) = extension_of::<R>() {
            (extension.end_loan)(self.world);
        }
    }
}

#[inline]
#[track_caller]
fn expect_resource<R, T>(found: Option<T>) -> T {
    match found {
        Some(found) => found,
        None => panic!(
            "the world has no resource `{}`; add it with `insert_resource` or `init_resource` (inside its own `resource_scope` it is absent)",
            Name::of::<R>()
        ),
    }
}
