//! The lanes that one thread writes for one type, and the rule for what to keep.
#![expect(unsafe_code, reason = "writes nodes through row pointers")]

use std::{any::TypeId, hint::select_unpredictable, mem};

use super::{FieldsHeader, Header, Lane, LooseNodes, Serial, type_history::Waker};
use crate::{
    base::tick::{NEVER, Stamp},
    component::reclaim::ValueType,
};

/// The time since the last checkpoint, as writers need to know it.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    /// A row written at or before this has yet to be kept.
    pub checkpoint: Stamp,
    /// The most rows that a type had at the checkpoint, and so the most whole values to keep.
    rows: u32,
    /// All ones while nothing is recorded, so that every field counts as kept.
    idle: u64,
}

impl Default for Period {
    fn default() -> Self {
        Self::IDLE
    }
}

impl Period {
    pub const IDLE: Self = Self {
        checkpoint: NEVER,
        rows: 0,
        idle: u64::MAX,
    };

    pub fn after(checkpoint: Stamp, rows: usize) -> Self {
        Self {
            checkpoint,
            rows: u32::try_from(rows).expect("each row has an entity index"),
            idle: 0,
        }
    }
}

/// The bit that only a whole value sets in [`FieldsHeader::kept`].
const WHOLE: u32 = u64::BITS - 1;

/// Finds a field in a value, with its types erased.
#[derive(Clone, Copy)]
pub(crate) struct Projection {
    index: usize,
    project: fn(),
    swap: unsafe fn(fn(), *mut u8, *mut u8),
    copy_into: unsafe fn(fn(), *mut u8, *mut u8),
}

impl Projection {
    fn new<T, V: Clone>(index: usize, project: fn(&mut T) -> &mut V) -> Self {
        unsafe fn field<'a, T: 'a, V>(project: fn(), whole: *mut u8) -> &'a mut V {
            // SAFETY: `project` was made from this type of function, and `whole` is a `T` of ours.
            unsafe { mem::transmute::<fn(), fn(&mut T) -> &mut V>(project)(&mut *whole.cast()) }
        }

        Self {
            index,
            // SAFETY: it is cast back before it is called.
            project: unsafe { mem::transmute::<fn(&mut T) -> &mut V, fn()>(project) },
            // SAFETY: the contract of `Projection::swap`.
            swap: |project, whole, kept| unsafe {
                std::ptr::swap(field::<T, V>(project, whole), kept.cast())
            },
            // SAFETY: the contract of `Projection::copy_into`.
            copy_into: |project, whole, kept| unsafe {
                field::<T, V>(project, whole).clone_from(&*kept.cast())
            },
        }
    }

    /// The number of the field.
    pub fn index(&self) -> usize {
        self.index
    }

    /// # Safety
    /// `whole` is a value of the recorder's type and `kept` a value of the field's lane, and both
    /// are ours to write.
    pub unsafe fn swap(&self, whole: *mut u8, kept: *mut u8) {
        // SAFETY: the same contract.
        unsafe { (self.swap)(self.project, whole, kept) }
    }

    /// # Safety
    /// As for `swap`, but `kept` is only read.
    pub unsafe fn copy_into(&self, whole: *mut u8, kept: *mut u8) {
        // SAFETY: the same contract.
        unsafe { (self.copy_into)(self.project, whole, kept) }
    }
}

/// Invariants: (1) each `Mut` that can still be written, and copies blindly, has had a slot reserved,
/// so that the next slot of `whole` is allocated whenever it is written; (2) while it is asleep, no
/// `Mut` points to it, `whole` has no room and `reserved_at` is `NEVER`, so the next fetch wakes it.
pub(crate) struct Recorder {
    whole: Lane,
    period: Period,
    /// How far `whole` could grow if every such `Mut` were written.
    reserved: usize,
    /// How far it can grow in this period.
    limit: usize,
    /// When those `Mut`s were fetched. None outlives its tick.
    reserved_at: Stamp,
    fields: Box<[Option<(Lane, Projection)>]>,
    /// Checkpoints pass a sleeping recorder by, so its `period` and `limit` are out of date.
    is_asleep: bool,
    /// `None` if it never sleeps.
    waker: Option<Waker>,
}

impl Recorder {
    pub fn new(ty: ValueType, period: Period) -> Self {
        Self {
            whole: Lane::new(ty),
            period,
            reserved: 0,
            limit: period.rows as usize,
            reserved_at: NEVER,
            fields: Box::default(),
            is_asleep: false,
            waker: None,
        }
    }

    pub(super) fn asleep(ty: ValueType, waker: Waker) -> Self {
        Self {
            is_asleep: true,
            waker: Some(waker),
            ..Self::new(ty, Period::IDLE)
        }
    }

    /// Makes the next fetch report to the waker. No `Mut` is alive.
    pub(super) fn fall_asleep(&mut self) {
        (self.is_asleep, self.reserved_at) = (true, NEVER);
        for lane in self.lanes_mut() {
            lane.restart();
            lane.free_spare_pages();
        }
    }

    /// Learns the present period, if it slept. Any reservation does this too.
    #[inline]
    pub fn wake(&mut self) {
        #[cold]
        fn report(recorder: &mut Recorder) {
            if let Some(period) = recorder.waker.as_ref().map(Waker::report) {
                recorder.begin(period);
            }
        }

        if self.is_asleep {
            report(self);
        }
    }

    /// The type whose values and fields it keeps.
    #[inline(always)]
    pub fn value_type(&self) -> TypeId {
        self.whole.ty().id()
    }

    /// Starts a period, or goes on with it after the lanes were edited. No `Mut` is alive.
    pub fn begin(&mut self, period: Period) {
        (self.period, self.is_asleep) = (period, false);
        self.limit = self.whole.end() + period.rows as usize;
        self.release();
    }

    /// Gives back the reservations, when no `Mut` is alive.
    #[inline]
    pub fn release(&mut self) {
        self.reserved = self.whole.end();
    }

    /// Reserves a slot for each of `fetches` new `Mut`s.
    #[inline]
    pub fn reserve(&mut self, fetches: usize, now: Stamp) {
        if mem::replace(&mut self.reserved_at, now) != now {
            self.wake();
            self.release();
        }
        self.reserved = (self.reserved.max(self.whole.end()) + fetches).min(self.limit);
        self.whole.make_room(self.reserved);
    }

    /// Reserves a slot for a write that follows at once, or for a `Mut` when no other is alive.
    #[inline(always)]
    pub fn reserve_only(&mut self) {
        if !self.whole.has_room(self.whole.end() + 1) {
            self.wake_and_make_room();
        }
    }

    #[cold]
    fn wake_and_make_room(&mut self) {
        self.wake();
        self.whole.make_room(self.whole.end() + 1);
    }

    /// Whole values first, which is the order to undo them in.
    pub fn lanes(&self) -> impl Iterator<Item = (&Lane, Option<Projection>)> + Clone {
        let fields = self.fields.iter().flatten();
        let fields = fields.map(|(lane, field)| (lane, Some(*field)));
        [(&self.whole, None)].into_iter().chain(fields)
    }

    pub fn lanes_mut(&mut self) -> impl Iterator<Item = &mut Lane> {
        [&mut self.whole]
            .into_iter()
            .chain(self.fields.iter_mut().flatten().map(|(lane, _)| lane))
    }

    /// The parts of the row that this period has kept already.
    ///
    /// # Safety
    /// `row` is valid, and a `FieldsHeader` if `fields`.
    #[inline(always)]
    pub unsafe fn kept(&self, row: *const Header, fields: bool) -> u64 {
        // SAFETY: the caller guarantees that `row` is valid, and has `kept` if `fields`.
        let (stamp, kept) = unsafe {
            match fields {
                true => ((*row).stamp, (*row.cast::<FieldsHeader>()).kept),
                false => ((*row).stamp, u64::MAX),
            }
        };
        select_unpredictable(stamp > self.period.checkpoint, kept, 0)
            | if fields { self.period.idle } else { 0 }
    }

    /// Whether a write of the whole value must keep the old one.
    ///
    /// # Safety
    /// As for `kept`.
    #[inline(always)]
    pub unsafe fn wants_whole(&self, row: *const Header, fields: bool) -> bool {
        // SAFETY: the same contract.
        unsafe { self.kept(row, fields) >> WHOLE == 0 }
    }

    /// Notes a write of the whole value. `old` is kept if it is given and wanted, and else leaked.
    /// It has no branch once `fields` and the variant of `old` are known.
    ///
    /// # Safety
    /// As for `kept`, and the row is ours. `T` is the recorder's type. If `old` is given, a slot is
    /// reserved for the row; if not, it is not wanted.
    #[inline(always)]
    pub unsafe fn write_whole<T>(
        &mut self,
        row: *mut Header,
        fields: bool,
        old: Option<T>,
        now: Stamp,
    ) {
        // SAFETY: the caller guarantees that the row is ours, and that `old` has a slot of its type.
        unsafe {
            if let Some(old) = old {
                (*row).link = self.whole.push_if(self.wants_whole(row, fields), *row, old);
            }
            (*row).stamp = now;
            if fields {
                (*row.cast::<FieldsHeader>()).kept = u64::MAX;
            }
        }
    }

    /// Notes a new whole value, and returns `old` unless it is kept.
    ///
    /// # Safety
    /// As for `kept`, and the row is ours. `T` is the recorder's type, and no `Mut` of it is alive.
    #[inline]
    pub unsafe fn replaced<T>(
        &mut self,
        row: *mut Header,
        fields: bool,
        mut old: Option<T>,
        now: Stamp,
    ) -> Option<T> {
        // SAFETY: the same contract as `write_whole`, and the slot is allocated before it is used.
        unsafe {
            self.reserve_only();
            let kept = old.take_if(|_| self.wants_whole(row, fields));
            self.write_whole(row, fields, kept, now);
            old
        }
    }

    /// Whether field `index` has a bit of its own. Later ones are kept with the whole value.
    pub const fn has_lane_for(index: usize) -> bool {
        index < WHOLE as usize
    }

    /// Notes a write of one field of `value`.
    ///
    /// # Safety
    /// `recorder` is of `T` and this thread's, and `row` is the valid header of `value`.
    #[inline]
    pub unsafe fn write_field<T, V: Clone + Send + 'static>(
        recorder: *mut Self,
        row: *mut FieldsHeader,
        value: &mut T,
        index: usize,
        project: fn(&mut T) -> &mut V,
        now: Stamp,
    ) {
        // SAFETY: the caller guarantees that both pointers are ours. The recorder is not borrowed
        // while the user's `clone` runs.
        unsafe {
            let kept = (*recorder).kept(row.cast(), true);
            if kept >> index & 1 == 0 {
                let old = project(value).clone();
                (*row).header.link = (*recorder)
                    .field_lane(index, project)
                    .push((*row).header, old);
            }
            (*row).kept = kept | 1 << index;
            (*row).header.stamp = now;
        }
    }

    #[inline]
    fn field_lane<T, V: Clone + Send + 'static>(
        &mut self,
        index: usize,
        project: fn(&mut T) -> &mut V,
    ) -> &mut Lane {
        let reclaimed = self.whole.ty().is_reclaimed();
        let (lane, _) = self.field_slot(index).get_or_insert_with(|| {
            let lane = Lane::new(ValueType::of::<V>(reclaimed));
            (lane, Projection::new(index, project))
        });
        lane
    }

    #[inline]
    fn field_slot(&mut self, index: usize) -> &mut Option<(Lane, Projection)> {
        if index >= self.fields.len() {
            let mut fields = mem::take(&mut self.fields).into_vec();
            fields.resize_with(index + 1, || None);
            self.fields = fields.into();
        }
        &mut self.fields[index]
    }

    /// Takes the nodes written after `checkpoint` out of each lane, and shows them with its field.
    pub fn split_off(
        &mut self,
        checkpoint: Serial,
        mut take: impl FnMut(Option<Projection>, LooseNodes),
    ) {
        let fields = self.fields.iter_mut().flatten();
        let fields = fields.map(|(lane, field)| (lane, Some(*field)));
        for (lane, field) in [(&mut self.whole, None)].into_iter().chain(fields) {
            if let Some(nodes) = lane.split_off(checkpoint) {
                take(field, nodes);
            }
        }
    }

    /// Appends nodes to the lane of `field`, which is made if there is none. `begin` must follow.
    ///
    /// # Safety
    /// Both are from `split_off` of a recorder of the same type.
    pub unsafe fn append(&mut self, field: Option<Projection>, nodes: LooseNodes) {
        let lane = match field {
            None => &mut self.whole,
            Some(field) => {
                let slot = self.field_slot(field.index);
                &mut slot
                    .get_or_insert_with(|| (Lane::new(*nodes.ty()), field))
                    .0
            }
        };
        lane.append(nodes);
    }
}
