//! The collections in which a target can hold its sources.

use std::slice;

use crate::base::entity::Entity;

/// What a [`RelationshipTarget`](super::RelationshipTarget) can hold its sources in: a `Vec<Entity>`, an
/// [`EntityList`](super::EntityList) or, for at most one source, an [`Entity`].
#[diagnostic::on_unimplemented(
    message = "a relationship cannot keep its sources in a `{Self}`",
    note = "use a `Vec<Entity>`, an `EntityList` if there are thousands, or an `Entity` for one to one"
)]
pub trait RelationshipSourceCollection: Sources {}

/// Other crates cannot name this, so it seals the trait above.
pub trait Sources: Clone + Send + Sync + 'static {
    /// Whether a new source takes the place of the one before.
    const HOLDS_ONE: bool = false;

    fn with_room(capacity: usize) -> Self;

    fn sources(&self) -> &[Entity];

    fn sources_mut(&mut self) -> &mut [Entity];

    fn insert_source(&mut self, index: usize, source: Entity);

    fn remove_source_at(&mut self, index: usize) -> Entity;

    #[inline]
    fn source_count(&self) -> usize {
        self.sources().len()
    }

    /// Where the next source would go, to load ahead.
    #[inline]
    fn end_address(&self) -> *const Entity {
        self.sources().as_ptr_range().end
    }

    /// Removes a source that the collection is known to have.
    #[inline]
    fn remove_member(&mut self, source: Entity) {
        if let Some(index) = position(self.sources(), source) {
            self.remove_source_at(index);
        }
    }
}

/// Looks first where sources most often leave: at the oldest, and then among the newest.
#[inline]
pub(super) fn position(sources: &[Entity], source: Entity) -> Option<usize> {
    if sources.first() == Some(&source) {
        return Some(0);
    }
    sources.iter().rposition(|&it| it == source)
}

impl RelationshipSourceCollection for Vec<Entity> {}

impl Sources for Vec<Entity> {
    #[inline]
    fn with_room(capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }

    #[inline]
    fn sources(&self) -> &[Entity] {
        self
    }

    #[inline]
    fn sources_mut(&mut self) -> &mut [Entity] {
        self
    }

    #[inline]
    fn insert_source(&mut self, index: usize, source: Entity) {
        self.insert(index, source);
    }

    #[inline]
    fn remove_source_at(&mut self, index: usize) -> Entity {
        self.remove(index)
    }
}

impl RelationshipSourceCollection for Entity {}

/// `Entity::PLACEHOLDER` stands for no source.
impl Sources for Entity {
    const HOLDS_ONE: bool = true;

    #[inline]
    fn with_room(_: usize) -> Self {
        Self::PLACEHOLDER
    }

    #[inline]
    fn sources(&self) -> &[Entity] {
        &slice::from_ref(self)[..usize::from(*self != Self::PLACEHOLDER)]
    }

    #[inline]
    fn sources_mut(&mut self) -> &mut [Entity] {
        let count = self.source_count();
        &mut slice::from_mut(self)[..count]
    }

    #[inline]
    fn insert_source(&mut self, _: usize, source: Entity) {
        *self = source;
    }

    #[inline]
    fn remove_source_at(&mut self, _: usize) -> Entity {
        std::mem::replace(self, Self::PLACEHOLDER)
    }
}
