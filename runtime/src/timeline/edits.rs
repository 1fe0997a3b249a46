//! The structural edits of events. They add required components, and run no hook.
//!
//! A hook could touch what no chain records. So an edit that would set one off is made without it, and
//! fails its event, which takes it back.

use std::{marker::PhantomData, sync::Arc};

use super::{TimelineErrorKind, access::RunAccessor};
use crate::{
    Component, Entity,
    component::{
        Phase, TypeInfo,
        required::{Requirement, Resolver},
    },
    storage::{Members, Parts, Receiver, Visitor, assert_distinct, bundle::Shape},
};

type Insert<const PAST: bool> = dyn Fn(&mut RunAccessor<'_, PAST>, Entity) + Send + Sync;

/// Inserts one required component, unless the entity has it.
struct InsertIfNew<const PAST: bool>(Box<Insert<PAST>>);

impl<const PAST: bool> Requirement for InsertIfNew<PAST> {
    fn new<T: Component>(make: fn() -> T) -> Self {
        Self(Box::new(move |at, entity| {
            if at.has::<T>(entity) {
                at.note_read::<T>(entity, true);
            } else {
                EachPart(at, entity).receive(make());
            }
        }))
    }
}

/// All that the parts `P` require.
struct RequiredBy<P, const PAST: bool>(Arc<[InsertIfNew<PAST>]>, PhantomData<fn() -> P>);

impl<const PAST: bool> RunAccessor<'_, PAST> {
    /// Whether an entity that exists has a `T` at this run's time. It notes no read.
    fn has<T: Component>(&mut self, entity: Entity) -> bool {
        if !PAST {
            return self.store.world.get::<T>(entity).is_some();
        }
        let (records, from) = (self.records.get_mut(), self.current.0.next());
        match records.first_writes::<T>(self.store, entity, from).next() {
            Some(node) => node.field().is_some() || node.whole::<T>().is_some(),
            None => self.store.latest::<T>(entity).is_some(),
        }
    }

    #[inline]
    fn may_react<T: Component>(&self) -> bool {
        T::LIFECYCLE_HOOKS.any() || self.store.world.observes_edits()
    }

    fn refuse_hooks(&mut self, phases: &[Phase], entity: Entity, ty: &TypeInfo) {
        if self.store.world.reacts(phases, entity, ty) {
            let component = (ty.name)();
            (self.fault).get_or_insert(TimelineErrorKind::SetsOffHook { component });
        }
    }

    /// `refuse_hooks` for every type of an entity that is in the world.
    #[inline]
    pub fn refuse_hooks_of_all(&mut self, phases: &[Phase], entity: Entity) {
        if self.store.world.storage.any_despawn_needs_world() {
            let (storage, mut members) = (&self.store.world.storage, Members::new());
            let location = storage.directory().locate(entity).expect("it is alive");
            storage.list_members(location, self.store.world.observes_edits(), &mut members);
            (members.iter()).for_each(|ty| self.refuse_hooks(phases, entity, ty));
        }
    }

    /// Takes a bundle apart. An effect counts as a hook.
    #[inline]
    pub fn split<B, S: Shape<B>>(&mut self, shape: &S, bundle: B) -> S::Parts {
        if S::HAS_EFFECTS {
            let component = std::any::type_name::<B>();
            (self.fault).get_or_insert(TimelineErrorKind::SetsOffHook { component });
        }
        shape.split(bundle)
    }

    /// Inserts into an entity that exists.
    #[inline]
    pub fn insert_parts<P: Parts>(&mut self, entity: Entity, parts: P) {
        assert_distinct(&parts);
        parts.give(&mut EachPart(self, entity));
        if P::ANY_REQUIRING {
            let RequiredBy::<P, PAST>(required, _) = self.store.world.made_on_use(|| {
                let mut resolver = Resolver::new();
                P::visit(&mut resolver);
                RequiredBy(resolver.finish().0.into(), PhantomData)
            });
            (Arc::clone(required).iter()).for_each(|insert| insert.0(self, entity));
        }
    }

    /// Removes from an entity that exists.
    #[inline]
    pub fn remove_parts<B, S: Shape<B>>(&mut self, entity: Entity, _: &S) {
        S::Parts::visit(&mut EachPart(self, entity));
    }
}

/// Inserts or removes the parts of a bundle one by one, since each is a cell of its own.
struct EachPart<'a, 'b, const PAST: bool>(&'a mut RunAccessor<'b, PAST>, Entity);

impl<const PAST: bool> Receiver for EachPart<'_, '_, PAST> {
    fn receive<T: Component>(&mut self, value: T) {
        let Self(at, entity) = self;
        if at.may_react::<T>() {
            let first = [Phase::Add, Phase::Discard][usize::from(at.has::<T>(*entity))];
            at.refuse_hooks(&[first, Phase::Insert], *entity, TypeInfo::of::<T>());
        }
        at.set(*entity, Some(value));
    }
}

impl<const PAST: bool> Visitor for EachPart<'_, '_, PAST> {
    fn visit<T: Component>(&mut self) {
        let Self(at, entity) = self;
        if !at.has::<T>(*entity) {
            return at.note_read::<T>(*entity, true);
        }
        if at.may_react::<T>() {
            at.refuse_hooks(
                &[Phase::Discard, Phase::Remove],
                *entity,
                TypeInfo::of::<T>(),
            );
        }
        at.set::<T>(*entity, None);
    }
}
