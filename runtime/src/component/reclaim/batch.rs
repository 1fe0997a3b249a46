//! Values of one type that are on their way out.
#![expect(unsafe_code, reason = "owns values of a type known only at run time")]

use std::{
    alloc::Layout,
    any::{Any, TypeId, type_name},
    mem,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    ptr,
};

use crate::base::memory::Buffer;

/// What the `reclaim` option says.
pub enum Reclaim<T> {
    /// No option: values are dropped where they leave the world.
    No,
    /// `reclaim`.
    Drop,
    /// `reclaim = path`.
    With(fn(Vec<T>)),
}

impl<T> Reclaim<T> {
    pub(crate) const fn is_wanted(&self) -> bool {
        !matches!(self, Self::No)
    }
}

/// Takes over a number of values.
type Consume = unsafe fn(*mut u8, usize);

/// How to store and be rid of values of one type, which is `Send`.
#[derive(Clone, Copy)]
pub(crate) struct ValueType(&'static Description);

/// There is one for each type, which all worlds share.
struct Description {
    id: TypeId,
    name: fn() -> &'static str,
    layout: Layout,
    drop: Option<Consume>,
    /// The user's function for whole batches.
    hand_over: Option<Consume>,
    /// Whether only the reclaimer's thread may drop them.
    reclaimed: bool,
}

impl Description {
    const fn of<T: Send + 'static>(reclaimed: bool) -> Self {
        unsafe fn drop_values<T>(first: *mut u8, count: usize) {
            // SAFETY: the caller gives up `count` live values of `T`.
            unsafe { ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place() }
        }

        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>,
            layout: Layout::new::<T>(),
            drop: if mem::needs_drop::<T>() {
                Some(drop_values::<T>)
            } else {
                None
            },
            hand_over: None,
            reclaimed,
        }
    }

    /// For values of `T`, which end as the options of the component `C` say.
    const fn ending_as<C: crate::Component, T: Send + 'static>(hand_over: Consume) -> Self {
        Self {
            hand_over: match C::RECLAIM {
                Reclaim::With(_) => Some(hand_over),
                Reclaim::No | Reclaim::Drop => None,
            },
            ..Self::of::<T>(C::RECLAIM.is_wanted())
        }
    }
}

impl ValueType {
    pub fn of<T: Send + 'static>(reclaimed: bool) -> Self {
        let both = const { &[Description::of::<T>(false), Description::of::<T>(true)] };
        Self(&both[usize::from(reclaimed)])
    }

    pub fn of_component<T: crate::Component>() -> Self {
        unsafe fn hand_over<T: crate::Component>(first: *mut u8, count: usize) {
            if let Reclaim::With(release) = T::RECLAIM {
                // SAFETY: the caller gives up `count` live values of `T`.
                release(
                    (0..count)
                        .map(|index| unsafe { first.cast::<T>().add(index).read() })
                        .collect(),
                );
            }
        }

        Self(const { &Description::ending_as::<T, T>(hand_over::<T>) })
    }

    /// `Option<T>`, whose values end as those of the component do.
    pub fn of_optional<T: crate::Component>() -> Self {
        unsafe fn hand_over<T: crate::Component>(first: *mut u8, count: usize) {
            // SAFETY: the caller gives up `count` live values of `Option<T>`.
            let read = |index| unsafe { first.cast::<Option<T>>().add(index).read() };
            let values: Vec<T> = (0..count).filter_map(read).collect();
            if let Reclaim::With(release) = T::RECLAIM
                && !values.is_empty()
            {
                release(values);
            }
        }

        Self(const { &Description::ending_as::<T, Option<T>>(hand_over::<T>) })
    }

    #[inline]
    pub fn id(&self) -> TypeId {
        self.0.id
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        self.0.layout
    }

    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.0.drop.is_some()
    }

    #[inline]
    pub fn is_reclaimed(&self) -> bool {
        self.0.reclaimed
    }

    /// Whether values of both can share a batch. A kept field can have a component's type, but
    /// goes by its owner's options.
    #[inline]
    fn ends_like(&self, other: &Self) -> bool {
        let key = |Self(ty): &Self| (ty.id, ty.reclaimed, ty.hand_over.is_some());
        key(self) == key(other)
    }

    /// Whether anything happens when a value ends.
    #[inline]
    pub fn needs_disposal(&self) -> bool {
        self.needs_drop() || self.0.hand_over.is_some()
    }

    /// # Safety
    /// The caller gives up `count` live values of this type at `first`.
    #[inline]
    pub unsafe fn drop_values(&self, first: *mut u8, count: usize) {
        if let Some(drop) = self.0.drop {
            // SAFETY: the same contract.
            unsafe { drop(first, count) }
        }
    }
}

/// Invariant: the items `live` of `values` are live values of `ty`, which the batch owns.
pub(crate) struct Batch {
    values: Buffer,
    live: Range<usize>,
    ty: ValueType,
}

impl Batch {
    pub fn new(ty: ValueType) -> Self {
        Self {
            values: Buffer::new(ty.layout()),
            live: 0..0,
            ty,
        }
    }

    /// # Safety
    /// The invariant holds.
    pub unsafe fn from_parts(ty: ValueType, values: Buffer, live: Range<usize>) -> Self {
        Self { values, live, ty }
    }

    /// The batch for `ty` among `batches`, which gets one if it has none.
    #[inline]
    pub fn of_type_in<'a>(batches: &'a mut Vec<Self>, ty: &ValueType) -> &'a mut Self {
        match batches.iter().position(|batch| batch.ty.ends_like(ty)) {
            Some(index) => &mut batches[index],
            None => batches.push_mut(Self::new(*ty)),
        }
    }

    #[inline]
    pub fn ty(&self) -> &ValueType {
        &self.ty
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes()
    }

    /// # Safety
    /// The caller gives up `count` live values of the batch's type at `first`.
    #[inline]
    pub unsafe fn extend(&mut self, first: *const u8, count: usize) {
        let (end, size) = (self.live.end + count, self.values.item_size());
        if end * size > self.values.bytes() {
            self.values.grow(end.max(self.live.end * 2));
        }
        // SAFETY: there is room now, and the values are not in it.
        unsafe { ptr::copy_nonoverlapping(first, self.values.item(self.live.end), count * size) };
        self.live.end = end;
    }

    /// # Panics
    /// If `T` is not the batch's type.
    #[inline]
    pub fn push<T: 'static>(&mut self, value: T) {
        assert!(TypeId::of::<T>() == self.ty.id());
        let value = mem::ManuallyDrop::new(value);
        // SAFETY: the type was checked, and the value is not dropped here.
        unsafe { self.extend((&raw const value).cast(), 1) };
    }

    /// Takes all values of `other`.
    ///
    /// # Panics
    /// If its type differs.
    pub fn append(&mut self, other: &mut Self) {
        assert!(self.ty.id() == other.ty.id());
        if self.is_empty() {
            return mem::swap(self, other);
        }
        let moved = mem::take(&mut other.live);
        // SAFETY: the type was checked, and `other` no longer owns the values.
        unsafe { self.extend(other.values.item(moved.start), moved.len()) };
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Makes room for exactly `count` more values.
    pub fn reserve(&mut self, count: usize) {
        self.values.grow(self.live.end + count);
    }

    /// Gives up its first `count` values, which stay where the result points until it is next used.
    ///
    /// # Panics
    /// If it has fewer.
    pub fn give_up(&mut self, count: usize) -> *const u8 {
        assert!(count <= self.len());
        self.live.start += count;
        self.values.item(self.live.start - count)
    }

    /// Ends every value, whichever of them panic, and describes each panic to `report`.
    pub fn dispose(self, mut report: impl FnMut(String)) {
        let name = (self.ty.0.name)();
        self.end_values(|payload| {
            report(format!(
                "releasing a `{name}` panicked: {}",
                message(payload)
            ));
        });
    }

    /// Ends every value of `batches`. If any panic, the first panic goes on once all have ended.
    pub fn dispose_here(batches: Vec<Self>) {
        let mut first = None;
        for batch in batches {
            batch.end_values(|payload| _ = first.get_or_insert(payload));
        }
        if let Some(payload) = first {
            resume_unwind(payload);
        }
    }

    fn end_values(mut self, mut caught: impl FnMut(Box<dyn Any + Send>)) {
        let live = mem::take(&mut self.live);
        let mut consume = |consume: Consume, first: usize, count: usize| {
            // SAFETY: the batch has given these values up, and each is consumed once.
            let outcome = catch_unwind(AssertUnwindSafe(|| unsafe {
                consume(self.values.item(first), count)
            }));
            outcome.unwrap_or_else(&mut caught);
        };
        match (self.ty.0.hand_over, self.ty.0.drop) {
            (Some(hand_over), _) if !live.is_empty() => consume(hand_over, live.start, live.len()),
            (_, Some(drop)) => live.for_each(|index| consume(drop, index, 1)),
            (_, None) => {}
        }
    }
}

fn message(payload: Box<dyn Any + Send>) -> String {
    if let Some(text) = payload.downcast_ref::<&str>() {
        return (*text).to_owned();
    }
    payload.downcast::<String>().map_or_else(
        |other| {
            // Its own `Drop` might panic too.
            mem::forget(other);
            "(no message)".to_owned()
        },
        |text| *text,
    )
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: the invariant.
        unsafe {
            self.ty
                .drop_values(self.values.item(self.live.start), self.live.len())
        }
    }
}
