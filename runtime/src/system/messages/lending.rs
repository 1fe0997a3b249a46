//! Inside its `resource_scope`, the world cannot reach a `Messages` to tell it of checkpoints and rewinds.
//! It catches up on those before it next changes, and when it comes back.

use std::{
    mem,
    sync::{PoisonError, Weak},
};

use super::{Message, Messages};
use crate::{
    base::panics::FirstPanic,
    world::{HistoryEvents, World},
};

impl<M: Message> Messages<M> {
    pub(super) fn begin_loan(world: &mut World, missed: Weak<HistoryEvents>) {
        let mut messages = world.resource_mut::<Self>();
        messages.bypass_change_detection().missed = Some(missed);
    }

    pub(super) fn end_loan(world: &mut World) {
        let mut messages = world.resource_mut::<Self>();
        let messages = messages.bypass_change_detection();
        let mut first_panic = FirstPanic::default();
        first_panic.catch(|| messages.catch_up());
        messages.missed = None;
        // An undone message may panic as it is dropped, and a second panic would abort.
        if !std::thread::panicking() {
            first_panic.resume();
        }
    }

    #[inline]
    pub(super) fn catch_up(&mut self) {
        if self.missed.is_some() {
            self.hear_missed();
        }
    }

    #[cold]
    fn hear_missed(&mut self) {
        let Some(missed) = self.missed.as_ref().and_then(Weak::upgrade) else {
            // It was moved out of a scope that has ended.
            self.missed = None;
            return;
        };
        let events = mem::take(&mut *missed.lock().unwrap_or_else(PoisonError::into_inner));
        let mut first_panic = FirstPanic::default();
        for event in events {
            first_panic.catch(|| self.hear(event));
        }
        first_panic.resume();
    }
}
