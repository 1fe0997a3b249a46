//! The checksums of recent frames, and what it takes to report on them.
//!
//! A desync is known only long after its frame has left the world's history. So each save keeps the
//! hashes that it replaced, and a report undoes them on a copy of the present ones.

use std::{collections::VecDeque, iter, mem};

use ggrs::Frame;

use crate::{
    checksum::{Checksums, Difference, HashLog, Report},
    world::World,
};

struct Save {
    frame: Frame,
    checksum: u64,
    /// Leads from this save back to the one before.
    log: HashLog,
}

/// What the latest load undid.
struct Branch {
    /// The frame that was loaded.
    root: Frame,
    saves: Vec<Save>,
    /// Leads from the root back to the last of `saves`.
    log: HashLog,
}

pub(super) struct Record {
    pub checksums: Checksums,
    /// How many frames to keep.
    pub span: Frame,
    /// Oldest first.
    saves: VecDeque<Save>,
    /// Leads from the latest update back to the last save.
    unsaved: HashLog,
    undone: Option<Branch>,
}

impl Record {
    pub fn new(checksums: Checksums, span: Frame) -> Self {
        Self {
            checksums,
            span,
            saves: VecDeque::new(),
            unsaved: HashLog::default(),
            undone: None,
        }
    }

    #[track_caller]
    pub fn update(&mut self, world: &World) -> u64 {
        // With no save to go back to, as in lockstep, a log would only grow.
        let log = (!self.saves.is_empty()).then_some(&mut self.unsaved);
        self.checksums.update(world, log)
    }

    pub fn save(&mut self, world: &World, frame: Frame) -> u64 {
        let checksum = self.update(world);
        let next = self.unsaved.successor();
        self.saves.push_back(Save {
            frame,
            checksum,
            log: mem::replace(&mut self.unsaved, next),
        });
        checksum
    }

    /// Follows a rewind to `frame`, which must be kept, and checks that all has come back.
    pub fn load(&mut self, world: &World, frame: Frame) -> Result<(), Difference> {
        let index = (self.index_of(frame)).expect("saves are kept for as long as checkpoints");
        (self.unsaved).reserve_for(self.saves.range(index + 1..).map(|save| &save.log));
        if self.update(world) != self.saves[index].checksum {
            let loaded = self.checksums.report_before(iter::empty());
            let difference = self.report_at(index).first_difference(&loaded);
            return Err(difference.expect("the checksum is a function of the report"));
        }
        let next = self.saves[index].log.successor();
        self.undone = Some(Branch {
            root: frame,
            saves: self.saves.drain(index + 1..).collect(),
            log: mem::replace(&mut self.unsaved, next),
        });
        Ok(())
    }

    pub fn forget(&mut self, present: Frame) {
        while self.saves.len() > 1 && self.saves[0].frame < present - self.span {
            self.saves.pop_front();
        }
    }

    fn index_of(&self, frame: Frame) -> Option<usize> {
        (self.saves.binary_search_by_key(&frame, |save| save.frame)).ok()
    }

    pub fn checksum_of(&self, frame: Frame) -> Option<u64> {
        Some(self.saves[self.index_of(frame)?].checksum)
    }

    /// The logs that lead back to the save at `index`.
    fn way_to(&self, index: usize) -> impl Iterator<Item = &HashLog> {
        let later = self.saves.range(index + 1..).rev();
        iter::once(&self.unsaved).chain(later.map(|save| &save.log))
    }

    fn report_at(&self, index: usize) -> Report {
        self.checksums.report_before(self.way_to(index))
    }

    pub fn report_of(&self, frame: Frame) -> Option<Report> {
        Some(self.report_at(self.index_of(frame)?))
    }

    pub fn replay_difference(&self) -> Option<(Frame, Difference)> {
        let Branch { root, saves, log } = self.undone.as_ref()?;
        let index = (saves.iter()).position(|save| {
            (self.checksum_of(save.frame)).is_some_and(|again| again != save.checksum)
        })?;
        let way = (self.way_to(self.index_of(*root)?).chain([log]))
            .chain(saves[index + 1..].iter().rev().map(|save| &save.log));
        let (before, frame) = (self.checksums.report_before(way), saves[index].frame);
        Some((frame, before.first_difference(&self.report_of(frame)?)?))
    }
}
