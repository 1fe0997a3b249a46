//! Closures of many types, packed into one buffer.
#![expect(unsafe_code, reason = "stores values as bytes")]

use std::mem::MaybeUninit;

use super::{promises::Promised, subjects::Subjects};
use crate::{
    base::entity::Entity,
    storage::LoadAhead,
    world::{World, WorldId},
};

/// The world to apply a command to and the name of the system that queued it, or `None` to drop it.
type Target<'w> = Option<(&'w mut World, &'static str)>;

/// Moves the closure out of the bytes, adds its size to the offset, and only then runs or drops it.
type Consume = unsafe fn(*const MaybeUninit<u8>, &mut usize, &mut Subjects, Target<'_>);

/// Invariant: `bytes[next..]` is a series of a `Consume` and the closure that it is for, which the
/// queue owns and which is `Send`. Nothing is aligned, so values are only ever copied in and out.
#[derive(Default)]
pub(crate) struct Queue {
    bytes: Vec<MaybeUninit<u8>>,
    next: usize,
    /// One for each command of `push_for`.
    subjects: Subjects,
    pub(super) promised: Promised,
}

impl Queue {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next == self.bytes.len()
    }

    #[inline]
    pub fn push(&mut self, command: impl FnOnce(&mut World, &'static str) + Send + 'static) {
        self.append(move |_, target| {
            if let Some((world, system)) = target {
                command(world, system);
            }
        });
    }

    /// Queues a command for `entity`, whose memory `load` starts loading some commands before.
    #[inline]
    pub fn push_for(
        &mut self,
        entity: Entity,
        load: LoadAhead,
        command: impl FnOnce(&mut World, Entity, &'static str) + Send + 'static,
    ) {
        self.subjects.push(entity, load);
        self.append(move |subjects, target| match target {
            Some((world, system)) => {
                subjects.load_ahead(&world.storage);
                command(world, subjects.take_next(), system);
            }
            None => _ = subjects.take_next(),
        });
    }

    #[inline]
    fn append<C: FnOnce(&mut Subjects, Target<'_>) + Send + 'static>(&mut self, command: C) {
        let size = size_of::<Consume>() + size_of::<C>();
        self.bytes.reserve(size);
        let len = self.bytes.len();
        // SAFETY: there is room for both, and they keep the invariant.
        unsafe {
            let head = self.bytes.as_mut_ptr().add(len).cast::<Consume>();
            head.write_unaligned(consume::<C>);
            head.add(1).cast::<C>().write_unaligned(command);
            self.bytes.set_len(len + size);
        }
    }

    /// Moves the commands of `other` to the end of this queue.
    pub fn append_queue(&mut self, other: &mut Self) {
        self.bytes.extend_from_slice(&other.bytes[other.next..]);
        other.next = other.bytes.len();
        self.subjects.append(&other.subjects);
        self.promised.append(&mut other.promised);
        other.reset();
    }

    /// Runs the commands in order, each followed by those that it sets off, for as long as `world` is
    /// `home`. If one panics, or puts another world in its place, those after it stay queued.
    pub fn apply(&mut self, world: &mut World, home: WorldId, system: &'static str) {
        world.flush();
        while !self.is_empty() && world.id() == home {
            self.consume_next(Some((world, system)));
            world.flush();
        }
    }

    /// Runs one command, if there is any.
    #[inline]
    pub(super) fn apply_next(&mut self, world: &mut World, system: &'static str) {
        if !self.is_empty() {
            self.consume_next(Some((world, system)));
        }
    }

    /// Changes which entity each command of `push_for` is for.
    pub fn replace_subjects(&mut self, replace: impl FnMut(Entity) -> Entity) {
        self.subjects.replace_all(replace);
    }

    /// Drops the commands in order. If a drop panics, those after it stay queued.
    pub fn discard(&mut self) {
        while !self.is_empty() {
            self.consume_next(None);
        }
    }

    #[inline]
    fn consume_next(&mut self, target: Target<'_>) {
        let head = (self.bytes.as_ptr().wrapping_add(self.next)).cast::<Consume>();
        self.next += size_of::<Consume>();
        // SAFETY: the invariant, as each caller checked that an entry is left. `consume` restores
        // the invariant before user code can panic.
        unsafe {
            head.read_unaligned()(
                head.add(1).cast(),
                &mut self.next,
                &mut self.subjects,
                target,
            )
        }
    }

    /// Readies an empty queue for new commands.
    pub fn reset(&mut self) {
        assert!(self.is_empty());
        self.next = 0;
        reuse(&mut self.bytes);
        self.subjects.reset();
    }
}

/// Empties a buffer, and shrinks it if it was mostly unused.
pub(super) fn reuse<T>(buffer: &mut Vec<T>) {
    /// A buffer of this many bytes is not worth shrinking.
    const SMALL: usize = 1 << 16;
    let used = buffer.len().max(SMALL / size_of::<T>());
    buffer.clear();
    if buffer.capacity() / 8 > used {
        buffer.shrink_to(buffer.capacity() / 2);
    }
}

/// # Safety
/// `bytes` holds a `C`, which nobody uses again.
unsafe fn consume<C: FnOnce(&mut Subjects, Target<'_>)>(
    bytes: *const MaybeUninit<u8>,
    next: &mut usize,
    subjects: &mut Subjects,
    target: Target<'_>,
) {
    // SAFETY: the caller guarantees that `bytes` holds a `C` that we may take.
    let command = unsafe { bytes.cast::<C>().read_unaligned() };
    *next += size_of::<C>();
    command(subjects, target);
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.discard();
    }
}
