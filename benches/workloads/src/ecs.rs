//! What a crate has to provide.

use std::ops::Range;

/// A world of bodies, each with a position and a velocity.
pub trait Ecs: Sized + 'static {
    /// The crate's id of an entity.
    type Entity: Copy;

    /// Whether every write is tracked, asked for or not. The checksum of a write then reads through
    /// [`Op::Changed`], so that a write counts only if it was tracked too.
    const ALWAYS_TRACKS: bool = false;

    /// Makes an empty world.
    fn new() -> Self;

    /// Spawns a body for each row, one call each, and appends their ids.
    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Self::Entity>);

    /// Does the same through the crate's fastest bulk call.
    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Self::Entity>);

    /// Spawns in one of those two ways, for a caller that wants no ids.
    fn fill(&mut self, rows: Range<u32>, batch: bool) {
        if batch {
            self.spawn_batch(rows, &mut Vec::new());
        } else {
            self.spawn(rows, &mut Vec::new());
        }
    }

    /// Adds one of the empty components of [`for_each_tag`](crate::for_each_tag).
    fn tag(&mut self, entity: Self::Entity, tag: usize);

    /// Does what a program does between frames, so that earlier changes no longer count.
    fn end_frame(&mut self) {}

    /// Prepares an operation on the bodies that exist, or returns `None` if it is not measured for
    /// this crate. This is the place to cache queries, and to turn tracking on.
    fn job(&mut self, op: Op) -> Option<Job<Self>>;
}

/// An operation, on the listed entities if it takes any. Readers return the sum of
/// [`digest`](crate::digest) over what they found, and the others 0.
pub type Job<E> = Box<dyn FnMut(&mut E, &[<E as Ecs>::Entity]) -> u64>;

/// Wraps a closure as the result of [`Ecs::job`].
pub fn job<E: Ecs>(run: impl FnMut(&mut E, &[E::Entity]) -> u64 + 'static) -> Option<Job<E>> {
    Some(Box::new(run))
}

/// Makes a job that does the same to each listed entity.
pub fn each<E: Ecs>(run: impl Fn(&mut E, E::Entity) + 'static) -> Option<Job<E>> {
    job(move |ecs, entities| {
        entities.iter().for_each(|&entity| run(ecs, entity));
        0
    })
}

/// What a [`Job`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Reads exactly the positions that were written in this frame.
    Changed,
    /// Reads the same, as slices of neighbouring rows.
    ChangedSlices,
    /// Reads the positions of the entities on which any of 14 components was written in this frame.
    AnyChanged,
    /// Reads the positions that were added in this frame.
    Added,
    /// Reads every position.
    Read,
    /// Advances every body in a `for` loop, or what the crate has in its place.
    WriteInLoop,
    /// Advances every body by the crate's `for_each`.
    WriteInForEach,
    /// Does [`WriteInLoop`](Self::WriteInLoop) as three assignments, each through the query's item.
    WriteFieldsInLoop,
    /// Does [`WriteInForEach`](Self::WriteInForEach) in that way.
    WriteFieldsInForEach,
    /// Advances every body through slices of whole columns.
    WriteSlices,
    /// Reads the listed positions through the world.
    Get,
    /// Nudges the listed positions through the world.
    GetMut,
    /// Nudges the listed positions through a query or view.
    QueryGetMut,
    /// Nudges the listed positions by a call that takes the whole list, as `iter_many_mut` does.
    WriteListed,
    /// Queues the [`Edit`] of each listed entity in a system, and applies the queue.
    Commands,
    /// Despawns the listed entities.
    Despawn,
    /// Adds to the listed entities.
    Insert(Addition),
    /// Removes from the listed entities.
    Remove(Addition),
    /// Reads the positions of the entities that have the addition.
    Holders(Addition),
    /// Gives the listed entities the other 13 components of [`Op::AnyChanged`].
    Widen,
}

/// What [`Op::Commands`] does to one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// Inserts [`Addition::Vector`].
    Insert,
    /// Removes it.
    Remove,
    /// Despawns the entity.
    Despawn,
}

impl Edit {
    /// The edit for a place in the list. The three are equally common, and come in no short cycle.
    #[inline]
    pub fn at(place: usize) -> Self {
        let square = (place as u64).wrapping_mul(place as u64);
        match (square.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % 3 {
            0 => Self::Insert,
            1 => Self::Remove,
            _ => Self::Despawn,
        }
    }
}

/// What comes and goes on a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    /// A 12-byte component, stored as the others are.
    Vector,
    /// A 12-byte component that is stored outside the tables.
    Sparse,
    /// One component of 64 bytes.
    OneMatrix,
    /// Six of them.
    SixMatrices,
    /// Thirty of them.
    ThirtyMatrices,
}

/// Makes an array of `$function::<N>` for each tag. Nine tags spell each of three decimal digits.
#[macro_export]
macro_rules! for_each_tag {
    ($function:ident) => {
        $crate::for_each_tag!($function: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26)
    };
    ($function:ident: $($tag:literal)*) => {
        [$($function::<$tag>),*]
    };
}
