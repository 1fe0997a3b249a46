//! Bundles as storage sees them: nested tuples of components, with no user code inside.
#![expect(unsafe_code, reason = "moves values in and out of columns")]

use std::any::TypeId;

use super::{ColumnType, Storage};
use crate::{
    base::entity::{Entity, Location},
    component::{Component, is_transient},
};

/// Takes the parts of a bundle, in order.
pub trait Sink {
    /// Stores the next part, and returns the value that it replaces.
    ///
    /// # Safety
    /// `T` is the next of the types that the sink was made for.
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T>;
}

/// Takes parts of any type, so that it needs no promise about them.
pub trait Receiver {
    fn receive<T: Component>(&mut self, value: T);
}

/// Gives the parts of a bundle, in order.
pub trait Source {
    /// # Safety
    /// `T` is the next of the types that the source was made for.
    unsafe fn take<T: Component>(&mut self) -> T;
}

/// Is shown the types of a bundle, in order.
pub trait Visitor {
    fn visit<T: Component>(&mut self);
}

/// A list of components. Outside the crate it cannot be named, so nobody else implements it.
///
/// # Safety
/// All methods go through the same types in the same order. Those that move values run no code but the
/// sink's or source's.
pub unsafe trait Parts: Sized + 'static {
    /// The values that `put` replaced, to be dropped when the world is whole again.
    type Replaced;

    /// An array for each part.
    type Arrays: Copy;

    /// Whether any part is sparse.
    const ANY_SPARSE: bool;

    /// Whether any part is in a table.
    const ANY_IN_TABLE: bool;

    /// Whether any part has `reclaim`.
    const ANY_RECLAIMED: bool;

    /// Whether any part has hooks.
    const ANY_HOOKED: bool;

    /// Whether any part has `#[require]`.
    const ANY_REQUIRING: bool;

    /// Whether any part is immutable.
    const ANY_IMMUTABLE: bool;

    /// Whether any part is transient.
    const ANY_TRANSIENT: bool;

    /// Whether any part is not.
    const ANY_RECORDED: bool;

    /// Appends the types of the parts.
    fn list_types(types: &mut Vec<ColumnType>);

    /// Whether the entity, which is at `location`, has every part.
    fn are_all_on(storage: &Storage, entity: Entity, location: Location) -> bool;

    /// The entity that the first relationship among the parts names.
    fn link_target(&self) -> Option<Entity>;

    /// Shows the type of each part.
    fn visit(visitor: &mut impl Visitor);

    /// Gives each part to `receiver`.
    fn give(self, receiver: &mut impl Receiver);

    /// Hands each part over.
    ///
    /// # Safety
    /// `sink` expects these types next.
    unsafe fn put(self, sink: &mut impl Sink) -> Self::Replaced;

    /// Takes the start of each part's array from `next`.
    fn arrays(next: &mut impl FnMut() -> *mut u8) -> Self::Arrays;

    /// Writes each part to item `index` of its array.
    ///
    /// # Safety
    /// Each of those is valid for a write of its part.
    unsafe fn write(self, arrays: Self::Arrays, index: usize);

    /// Gathers each part.
    ///
    /// # Safety
    /// `source` has these types next.
    unsafe fn take(source: &mut impl Source) -> Self;
}

/// A single component.
pub struct One<T>(pub(crate) T);

// SAFETY: each method handles `T` once.
unsafe impl<T: Component> Parts for One<T> {
    type Replaced = Option<T>;
    type Arrays = *mut T;
    const ANY_SPARSE: bool = T::SPARSE;
    const ANY_IN_TABLE: bool = !T::SPARSE;
    const ANY_RECLAIMED: bool = T::RECLAIM.is_wanted();
    const ANY_HOOKED: bool = T::LIFECYCLE_HOOKS.any();
    const ANY_REQUIRING: bool = T::HAS_REQUIRED;
    const ANY_IMMUTABLE: bool = T::IS_IMMUTABLE;
    const ANY_TRANSIENT: bool = is_transient::<T>();
    const ANY_RECORDED: bool = !is_transient::<T>();

    fn list_types(types: &mut Vec<ColumnType>) {
        types.push(ColumnType::of::<T>());
    }

    #[inline]
    fn are_all_on(storage: &Storage, entity: Entity, location: Location) -> bool {
        storage
            .find(TypeId::of::<T>(), T::SPARSE, entity, location)
            .is_some()
    }

    #[inline(always)]
    fn link_target(&self) -> Option<Entity> {
        T::LINK_TARGET.map(|target| target(&self.0))
    }

    #[inline(always)]
    fn visit(visitor: &mut impl Visitor) {
        visitor.visit::<T>();
    }

    #[inline(always)]
    fn give(self, receiver: &mut impl Receiver) {
        receiver.receive(self.0);
    }

    #[inline(always)]
    unsafe fn put(self, sink: &mut impl Sink) -> Option<T> {
        // SAFETY: the same contract.
        unsafe { sink.put(self.0) }
    }

    #[inline(always)]
    fn arrays(next: &mut impl FnMut() -> *mut u8) -> *mut T {
        next().cast()
    }

    #[inline(always)]
    unsafe fn write(self, array: *mut T, index: usize) {
        // SAFETY: the same contract.
        unsafe { array.add(index).write(self.0) }
    }

    #[inline(always)]
    unsafe fn take(source: &mut impl Source) -> Self {
        // SAFETY: the same contract.
        Self(unsafe { source.take() })
    }
}

macro_rules! tuple_parts {
    ($($P:ident $_U:ident $place:tt),*) => {
        // SAFETY: each method goes through the members from left to right.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "for the empty tuple")]
        unsafe impl<$($P: Parts),*> Parts for ($($P,)*) {
            type Replaced = ($($P::Replaced,)*);
            type Arrays = ($($P::Arrays,)*);
            const ANY_SPARSE: bool = false $(|| $P::ANY_SPARSE)*;
            const ANY_IN_TABLE: bool = false $(|| $P::ANY_IN_TABLE)*;
            const ANY_RECLAIMED: bool = false $(|| $P::ANY_RECLAIMED)*;
            const ANY_HOOKED: bool = false $(|| $P::ANY_HOOKED)*;
            const ANY_REQUIRING: bool = false $(|| $P::ANY_REQUIRING)*;
            const ANY_IMMUTABLE: bool = false $(|| $P::ANY_IMMUTABLE)*;
            const ANY_TRANSIENT: bool = false $(|| $P::ANY_TRANSIENT)*;
            const ANY_RECORDED: bool = false $(|| $P::ANY_RECORDED)*;

            fn list_types(types: &mut Vec<ColumnType>) {
                $($P::list_types(types);)*
            }

            #[inline]
            fn are_all_on(storage: &Storage, entity: Entity, location: Location) -> bool {
                true $(&& $P::are_all_on(storage, entity, location))*
            }

            #[inline(always)]
            fn link_target(&self) -> Option<Entity> {
                None $(.or(self.$place.link_target()))*
            }

            #[inline(always)]
            fn visit(visitor: &mut impl Visitor) {
                $($P::visit(visitor);)*
            }

            #[inline(always)]
            fn give(self, receiver: &mut impl Receiver) {
                $(self.$place.give(receiver);)*
            }

            #[inline(always)]
            unsafe fn put(self, sink: &mut impl Sink) -> Self::Replaced {
                // SAFETY: the same contract.
                unsafe { ($(self.$place.put(sink),)*) }
            }

            #[inline(always)]
            fn arrays(next: &mut impl FnMut() -> *mut u8) -> Self::Arrays {
                ($($P::arrays(next),)*)
            }

            #[inline(always)]
            unsafe fn write(self, arrays: Self::Arrays, index: usize) {
                // SAFETY: the same contract.
                unsafe { $(self.$place.write(arrays.$place, index);)* }
            }

            #[inline(always)]
            unsafe fn take(source: &mut impl Source) -> Self {
                // SAFETY: the same contract.
                unsafe { ($($P::take(source),)*) }
            }
        }
    };
}

crate::base::tuples::for_each_tuple!(tuple_parts);

#[cold]
fn refuse_repeated(name: &str) -> ! {
    panic!("a bundle has `{name}` twice; an entity can have only one, so remove the duplicate")
}

/// [`assert_distinct_types`], where the type has no name.
#[inline]
pub(crate) fn assert_distinct<P: Parts>(_: &P) {
    assert_distinct_types::<P>();
}

/// Panics if `P` has a type twice. The compiler works the answer out, so it costs nothing.
#[inline]
pub(crate) fn assert_distinct_types<P: Parts>() {
    struct Count(TypeId, usize);
    struct Check<P>(std::marker::PhantomData<P>);

    impl Visitor for Count {
        #[inline]
        fn visit<T: Component>(&mut self) {
            self.1 += usize::from(TypeId::of::<T>() == self.0);
        }
    }

    impl<P: Parts> Visitor for Check<P> {
        #[inline]
        fn visit<T: Component>(&mut self) {
            let mut count = Count(TypeId::of::<T>(), 0);
            P::visit(&mut count);
            if count.1 > 1 {
                refuse_repeated(std::any::type_name::<T>());
            }
        }
    }

    P::visit(&mut Check::<P>(std::marker::PhantomData));
}
