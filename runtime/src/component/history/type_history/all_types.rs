//! The histories of a world's types, and which of them a checkpoint or a rewind must visit.
//!
//! A type that nobody fetches for writing falls asleep, and is passed by until a fetch wakes it.

use std::{
    any::TypeId,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{TypeHistory, written::WrittenTypes};
use crate::{
    base::{
        memory::PushSparingly,
        tick::{Rebase, Stamp, Stamped},
        type_map::TypeMap,
    },
    component::{
        history::{Lane, LooseNodes, Period, PreRewindStamps, Projection, Recorder, Serial},
        reclaim::{Batch, Outbox, ValueType},
    },
};

/// A type sleeps after so many periods without a fetch. One is too few, since a rewind often comes
/// just after a checkpoint.
const IDLE_PERIODS: u8 = 2;

/// What a world and its sleeping recorders tell each other.
#[derive(Default)]
struct Mailbox {
    period: Period,
    woken: Vec<u32>,
}

fn lock(mailbox: &Mutex<Mailbox>) -> MutexGuard<'_, Mailbox> {
    mailbox.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How a recorder says that its type is in use again.
#[derive(Clone)]
pub(crate) struct Waker {
    mailbox: Arc<Mutex<Mailbox>>,
    index: u32,
}

impl Waker {
    /// Returns the present period.
    pub fn report(&self) -> Period {
        let mut mailbox = lock(&self.mailbox);
        mailbox.woken.push(self.index);
        mailbox.period
    }
}

struct Member {
    /// The kind of its columns.
    kind: TypeId,
    history: Arc<TypeHistory>,
    /// How many more idle periods it stays awake for. It is in `awake` unless this is 0.
    patience: u8,
}

/// The nodes of one lane and period, which a seek has undone.
pub(crate) struct UndoneWrites {
    /// The index of their type among the members, and the type of its values.
    member: (u32, TypeId),
    field: Option<Projection>,
    pub nodes: LooseNodes,
}

/// What all columns of one kind share.
#[derive(Default)]
struct OfKind {
    /// Its index among the members, if it has history.
    index: Option<u32>,
    pre_rewind_stamps: Arc<PreRewindStamps>,
}

/// It is part of the storage, and every `Mut` borrows that, so `&mut self` proves that no recorder
/// is in use.
#[derive(Default)]
pub(crate) struct TypeHistories {
    /// In the order of their first use. The lists below hold indexes into this.
    all: Vec<Member>,
    by_kind: TypeMap<OfKind>,
    /// With `Mailbox::woken`, the types that have a recorder which is awake.
    awake: Vec<u32>,
    written: WrittenTypes,
    /// The checkpoint that began the present period.
    newest: Serial,
    period: Period,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl TypeHistories {
    pub fn get_or_add(&mut self, kind: TypeId, ty: ValueType) -> Arc<TypeHistory> {
        let of_kind = self.by_kind.entry(kind).or_default();
        let index = *of_kind.index.get_or_insert_with(|| {
            let (mailbox, index) = (Arc::clone(&self.mailbox), self.all.len() as u32);
            self.all.push_sparingly(Member {
                kind,
                history: Arc::new(TypeHistory::new(ty, Waker { mailbox, index })),
                patience: 0,
            });
            index
        });
        Arc::clone(&self.all[index as usize].history)
    }

    pub fn pre_rewind_stamps(&mut self, kind: TypeId) -> Arc<PreRewindStamps> {
        Arc::clone(&self.by_kind.entry(kind).or_default().pre_rewind_stamps)
    }

    fn all_pre_rewind_stamps(&self) -> impl Iterator<Item = &PreRewindStamps> {
        self.by_kind.values().map(|it| &*it.pre_rewind_stamps)
    }

    #[inline]
    pub fn find(&self, kind: TypeId) -> Option<&TypeHistory> {
        Some(&self.all[self.by_kind.get(&kind)?.index? as usize].history)
    }

    #[inline]
    fn edit(&mut self, index: u32, edit: impl FnMut(&mut Recorder)) {
        // SAFETY: `&mut self` keeps every other user of the storage away.
        unsafe { self.all[index as usize].history.edit(edit) }
    }

    /// Edits the lanes of one type, which then goes on in the present period, or sleeps on.
    fn edit_lanes(&mut self, index: u32, mut edit: impl FnMut(&mut Lane)) {
        let (period, is_awake) = (self.period, self.all[index as usize].patience != 0);
        self.edit(index, |recorder| {
            recorder.lanes_mut().for_each(&mut edit);
            if is_awake {
                recorder.begin(period);
            }
        });
    }

    fn edit_all_lanes(&mut self, period: Period, mut edit: impl FnMut(&mut Lane)) {
        self.exchange_mail(period);
        (0..self.all.len() as u32).for_each(|index| self.edit_lanes(index, &mut edit));
    }

    /// Sets the period, and brings `awake` up to date.
    fn exchange_mail(&mut self, period: Period) {
        let mut mailbox = lock(&self.mailbox);
        (self.period, mailbox.period) = (period, period);
        for index in mailbox.woken.drain(..) {
            keep_awake(&mut self.all, &mut self.awake, index);
        }
    }

    /// Starts `period` in the types that are awake, and lets the idle ones sleep. `end` ends the last
    /// period in a lane, and tells whether that goes in `written`.
    #[inline]
    fn start_period(
        &mut self,
        checkpoint: Serial,
        period: Period,
        mut end: impl FnMut(&mut Lane) -> bool,
    ) {
        self.exchange_mail(period);
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&index| {
            let (mut is_idle, mut is_written) = (true, false);
            self.edit(index, |recorder| {
                for lane in recorder.lanes_mut() {
                    is_idle &= lane.is_idle();
                    is_written |= end(lane);
                }
                recorder.begin(period);
            });
            if is_written {
                self.written.push(self.newest, index);
            }
            let patience = &mut self.all[index as usize].patience;
            *patience = if is_idle { *patience - 1 } else { IDLE_PERIODS };
            let stays_awake = *patience != 0;
            if !stays_awake {
                self.edit(index, Recorder::fall_asleep);
            }
            stays_awake
        });
        (self.awake, self.newest) = (awake, checkpoint);
    }

    /// Starts the period of a new checkpoint.
    pub fn mark(&mut self, checkpoint: Serial, period: Period) {
        self.start_period(checkpoint, period, |lane| {
            let is_written = lane.has_unmarked_nodes();
            lane.mark(checkpoint);
            is_written
        });
    }

    /// Ends the present period. `truncate` or `split_off` must follow for each checkpoint that is reached, newest
    /// first, and then `end_rewind`.
    pub fn begin_rewind(&mut self) {
        self.exchange_mail(self.period);
        for place in 0..self.awake.len() {
            let (index, mut is_written) = (self.awake[place], false);
            self.edit(index, |recorder| {
                is_written |= recorder.lanes().any(|(lane, _)| lane.has_unmarked_nodes());
            });
            if is_written {
                self.written.push(self.newest, index);
            }
        }
    }

    /// During a rewind, the types that have nodes from after `checkpoint`, each with its kind.
    pub fn written_since(
        &self,
        checkpoint: Serial,
    ) -> impl Iterator<Item = (TypeId, &TypeHistory)> {
        (self.written.since(checkpoint)).map(|index| {
            (
                self.all[index as usize].kind,
                &*self.all[index as usize].history,
            )
        })
    }

    /// Removes the nodes written after `checkpoint`.
    pub fn truncate(&mut self, checkpoint: Serial, undone: &mut Vec<Batch>) {
        while let Some(index) = self.written.pop_since(checkpoint) {
            keep_awake(&mut self.all, &mut self.awake, index);
            self.edit(index, |recorder| {
                (recorder.lanes_mut()).for_each(|lane| lane.truncate(checkpoint, undone));
            });
        }
    }

    /// Like `truncate`, but keeps the nodes for `append`.
    pub fn split_off(&mut self, checkpoint: Serial) -> Vec<UndoneWrites> {
        let mut undone = Vec::new();
        while let Some(index) = self.written.pop_since(checkpoint) {
            keep_awake(&mut self.all, &mut self.awake, index);
            self.edit(index, |recorder| {
                let member = (index, recorder.value_type());
                recorder.split_off(checkpoint, |field, nodes| {
                    undone.push_sparingly(UndoneWrites {
                        member,
                        field,
                        nodes,
                    });
                });
            });
        }
        undone
    }

    /// The kind of the columns that `writes` are of.
    pub fn kind_of(&self, writes: &UndoneWrites) -> TypeId {
        self.all[writes.member.0 as usize].kind
    }

    /// Puts nodes back as those of the present period, and ends that as `mark` does.
    pub fn append(&mut self, undone: Vec<UndoneWrites>, checkpoint: Serial, period: Period) {
        for UndoneWrites {
            member: (index, ty),
            field,
            nodes,
        } in undone
        {
            keep_awake(&mut self.all, &mut self.awake, index);
            // SAFETY: `&mut self` keeps every other user of the storage away.
            let recorder = unsafe { &mut *self.all[index as usize].history.main.get() };
            assert!(recorder.value_type() == ty);
            // SAFETY: the type was compared.
            unsafe { recorder.append(field, nodes) };
        }
        self.mark(checkpoint, period);
    }

    /// Starts the period of `checkpoint` again.
    pub fn end_rewind(&mut self, checkpoint: Serial, period: Period) {
        self.start_period(checkpoint, period, |lane| {
            lane.restart();
            false
        });
    }

    pub fn forget_before(&mut self, checkpoint: Serial, outbox: &mut Outbox) {
        self.exchange_mail(self.period);
        while let Some(index) = self.written.pop_before(checkpoint) {
            self.edit_lanes(index, |lane| lane.forget_before(checkpoint, outbox));
        }
        self.written.give_back_room(self.awake.len());
    }

    pub fn forget_all(&mut self, outbox: &mut Outbox) {
        self.written = WrittenTypes::default();
        self.edit_all_lanes(Period::IDLE, |lane| lane.forget_all(outbox));
    }

    /// Frees the spare pages, and the pre-rewind stamps of the entities that are gone.
    pub fn shrink_to_fit(&mut self, is_alive: impl Fn(u32) -> bool) {
        self.written.shrink_to_fit();
        self.edit_all_lanes(self.period, Lane::shrink_to_fit);
        for pre_rewind_stamps in self.all_pre_rewind_stamps() {
            // SAFETY: `&mut self` keeps every other user of the storage away.
            unsafe { pre_rewind_stamps.retain(&is_alive) };
        }
    }

    /// What it holds for checkpoints, beside the lanes.
    pub fn bytes(&self) -> usize {
        self.written.bytes()
    }

    /// # Safety
    /// Nobody writes any type with history meanwhile.
    pub unsafe fn lanes(&self) -> impl Iterator<Item = &Lane> {
        // SAFETY: the same contract.
        let recorders = (self.all.iter()).flat_map(|it| unsafe { it.history.recorders() });
        recorders.flat_map(Recorder::lanes).map(|(lane, _)| lane)
    }
}

fn keep_awake(all: &mut [Member], awake: &mut Vec<u32>, index: u32) {
    if std::mem::replace(&mut all[index as usize].patience, IDLE_PERIODS) == 0 {
        awake.push(index);
    }
}

impl Stamped for TypeHistories {
    fn stamps_in_use(&mut self, found: &mut dyn FnMut(&[Stamp])) {
        // SAFETY: `&mut self` keeps every other user of the storage away.
        unsafe { self.lanes() }.for_each(|lane| lane.stamps_in_use(found));
        self.all_pre_rewind_stamps()
            .for_each(|stamps| stamps.stamps_in_use(found));
    }

    fn renumber(&mut self, rebase: &Rebase) {
        let mut period = self.period;
        rebase.apply(&mut period.checkpoint);
        self.edit_all_lanes(period, |lane| lane.renumber(rebase));
        // SAFETY: `&mut self` keeps every other user of the storage away.
        self.all_pre_rewind_stamps()
            .for_each(|stamps| unsafe { stamps.renumber(rebase) });
    }
}
