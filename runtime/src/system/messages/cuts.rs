//! Where rewinds and seeks have cut a log of messages. Its numbers are reused from there, so a cursor
//! that the log does not know of must work out where it now is.

use std::collections::VecDeque;

use crate::component::history::HistoryEvent;

/// The messages from `end` up to the next cut were written after this one. The default stands for the
/// log's start.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    /// Later cuts have higher ones.
    serial: u64,
    /// The end of the log that it left.
    end: u64,
}

#[derive(Default)]
pub(super) struct Cuts {
    /// Both fields ascend: a cut replaces the earlier ones that were not below it.
    kept: VecDeque<Cut>,
    /// Those of the messages that seeks have withdrawn, the lowest last.
    ahead: Vec<Cut>,
    /// The serial of the last cut that is too old to matter.
    forgotten: u64,
}

impl Cuts {
    pub fn last(&self) -> Cut {
        self.kept.back().copied().unwrap_or_default()
    }

    /// `end` is that of the log, which has followed `event`.
    pub fn follow(&mut self, event: HistoryEvent, end: u64) {
        if event.ends_ahead() {
            self.ahead = Vec::new();
        } else if event.restores() {
            let serial = self.last().serial + 1;
            if let HistoryEvent::Sought(_) = event {
                self.seek(end);
            }
            (self.kept).truncate(self.kept.partition_point(|cut| cut.end < end));
            self.kept.push_back(Cut { serial, end });
        }
    }

    fn seek(&mut self, end: u64) {
        // The seek's first half made it, so it has no messages.
        self.kept.pop_back();
        while let Some(cut) = self.kept.pop_back_if(|cut| cut.end >= end) {
            self.ahead.push(cut);
        }
        while let Some(cut) = self.ahead.pop_if(|cut| cut.end < end) {
            self.kept.push_back(cut);
        }
    }

    /// Keeps one of the cuts up to `floor`, before which no cursor can read again.
    pub fn forget_up_to(&mut self, floor: u64) {
        while self.kept.get(1).is_some_and(|cut| cut.end <= floor) {
            self.forgotten = self.kept[0].serial;
            self.kept.pop_front();
        }
    }

    /// The place of a cursor that was at `next` while `seen` was the last cut.
    pub fn translate(&self, next: u64, seen: Cut) -> u64 {
        let later = self.kept.partition_point(|cut| cut.serial <= seen.serial);
        let is_kept = seen.serial <= self.forgotten
            || (later.checked_sub(1)).is_some_and(|it| self.kept[it].serial == seen.serial);
        match self.kept.get(later) {
            None => next,
            Some(cut) if is_kept || next < seen.end => next.min(cut.end),
            // It read in a branch that has gone, after all that a seek has brought back was written.
            Some(cut) => cut.end,
        }
    }
}
