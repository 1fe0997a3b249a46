//! An event of any type, stored inline if it is small.

use std::{any::type_name, mem};

use smallbox::{SmallBox, smallbox};

use super::{Event, access::RunAccessor};

/// How much of an event fits in its slot.
type Inline = [u64; 3];

pub(super) type Payload = SmallBox<dyn AnyEvent, Inline>;

#[inline]
pub(super) fn payload_of<E: Event>(event: E) -> Payload {
    if size_of::<E>() <= size_of::<Inline>() && align_of::<E>() <= align_of::<Inline>() {
        smallbox!(event)
    } else {
        smallbox!(Boxed(Box::new(event)))
    }
}

/// A large event. `SmallBox` would allocate for it too, but leaks that memory if the event's `drop` panics.
struct Boxed<E>(Box<E>);

/// [`Event`], compiled for both accessors so that it can be a trait object.
pub(super) trait AnyEvent: Send {
    fn name(&self) -> &'static str;
    /// Whether dropping it can run user code.
    fn needs_drop(&self) -> bool;
    fn run_in_present(&self, at: &mut RunAccessor<'_, false>);
    fn run_in_past(&self, at: &mut RunAccessor<'_, true>);
}

impl<E: Event> AnyEvent for E {
    fn name(&self) -> &'static str {
        type_name::<E>()
    }

    fn needs_drop(&self) -> bool {
        mem::needs_drop::<E>()
    }

    fn run_in_present(&self, at: &mut RunAccessor<'_, false>) {
        self.run(at);
    }

    fn run_in_past(&self, at: &mut RunAccessor<'_, true>) {
        self.run(at);
    }
}

impl<E: Event> AnyEvent for Boxed<E> {
    fn name(&self) -> &'static str {
        type_name::<E>()
    }

    fn needs_drop(&self) -> bool {
        mem::needs_drop::<E>()
    }

    fn run_in_present(&self, at: &mut RunAccessor<'_, false>) {
        E::run(&self.0, at);
    }

    fn run_in_past(&self, at: &mut RunAccessor<'_, true>) {
        E::run(&self.0, at);
    }
}
