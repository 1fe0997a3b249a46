//! A system's part in saves, and in `Schedule::resume`.

use std::{ptr::NonNull, sync::Arc};

use super::{Function, System, wrong_world};
use crate::{
    base::{sync::Ordering::Relaxed, tick::Window},
    system::{SystemInput, SystemRun},
    world::{
        World,
        readers::{Reader, ReaderList},
        resuming::Group,
    },
};

/// For a system that is in no schedule.
pub(super) enum Enrolment {
    Due,
    /// Saves hold its readers while this lives.
    Done {
        _group: Arc<Group>,
    },
    Never,
}

impl<I: SystemInput, O> System<I, O> {
    /// Makes it a group of its own, once it is in simulated time.
    pub(crate) fn enrol(&mut self, world: &mut World) {
        if self.simulated && matches!(self.enrolment, Enrolment::Due) {
            let group = Group {
                list: self.signed_readers().clone(),
                ..Group::default()
            };
            let is_new = self.last_run() == world.simulation_origin();
            let _group = world.enrol(group, is_new);
            self.enrolment = Enrolment::Done { _group };
        }
    }

    /// For one that runs only once, and so must not claim what another has left unread.
    pub(crate) fn keep_out_of_saves(&mut self) {
        self.enrolment = Enrolment::Never;
    }

    /// Brings its ledgers up to date. That counts once `last_run` has changed.
    pub(super) fn catch_up(&mut self, world: &mut World) {
        // As for a run: an `Index` needs a tick that no row has.
        world.advance(1);
        let window = Window {
            since: world.stamp_of(self.last_run()),
            now: world.stamp_of(world.tick()),
            simulated: self.simulated,
        };
        let body = match self.function.get_mut() {
            Function::Bound(home, body) if *home == world.id() => body,
            _ => wrong_world(self.name),
        };
        let run = SystemRun {
            system: self.name,
            receipt: &self.last_run,
            world: NonNull::from(world),
            window: Some(window),
            deferred: self.deferred.get_mut(),
            turnstile: None,
        };
        // SAFETY: `run` is of this system, and the exclusive borrow keeps everyone else away.
        unsafe { body.catch_up(&run) };
    }
}

/// A system, whatever its input and output.
pub(crate) trait Resumable {
    /// Empty until `initialize`.
    fn signed_readers(&mut self) -> &ReaderList;

    /// Leaves it with nothing unread, as if it had just run.
    fn skip_to_present(&mut self, world: &mut World);
}

impl<I: SystemInput, O> Resumable for System<I, O> {
    fn signed_readers(&mut self) -> &ReaderList {
        self.ordinary_cursors.readers.signed()
    }

    fn skip_to_present(&mut self, world: &mut World) {
        let readers = self.ordinary_cursors.readers.all();
        if (readers.iter()).any(|reader| matches!(reader, Reader::Ledger(_))) {
            self.catch_up(world);
        }
        for reader in &*self.ordinary_cursors.readers.all() {
            let (Reader::LastRun(number) | Reader::Flag(number, _) | Reader::Log(number, _)) =
                reader
            else {
                continue;
            };
            let number = number.upgrade().expect("the system owns it");
            let value = match reader {
                Reader::Flag(_, caught_up) => caught_up(world).into(),
                Reader::Log(_, log) => log.next_number(world),
                _ => world.tick(),
            };
            number.store(value, Relaxed);
        }
        world.advance(1);
    }
}
