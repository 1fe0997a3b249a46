//! Serves the requests of a [`ggrs`] session with checkpoints and rewinds.
//!
//! ```
//! use pagemark::{checksum::Checksums, prelude::*, rollback::{Rollback, ggrs}};
//!
//! #[derive(Resource, Clone, serde::Serialize)]
//! #[resource(history)]
//! struct Total(u32);
//!
//! struct Session;
//!
//! impl ggrs::Config for Session {
//!     type Input = u8;
//!     type InputPredictor = ggrs::PredictRepeatLast;
//!     type State = (); // the world keeps its own past
//!     type Address = std::net::SocketAddr;
//! }
//!
//! let mut world = World::new();
//! world.insert_resource(Total(0));
//! let builder = ggrs::SessionBuilder::<Session>::new().with_num_players(1)?;
//! let mut session = builder.with_check_distance(7).start_synctest_session()?;
//! let checksums = Checksums::new().resource::<Total>("total");
//! let mut rollback = Rollback::new(session.max_prediction(), checksums);
//!
//! for _ in 0..20 {
//!     session.add_local_input(0, 2)?;
//!     rollback.handle(&mut world, session.advance_frame()?, |world, advance| {
//!         world.resource_mut::<Total>().0 += u32::from(advance.inputs[0].0);
//!     })?;
//! }
//! assert_eq!(world.resource::<Total>().0, 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod errors;
mod record;

use std::{collections::VecDeque, fmt};

pub use errors::RollbackError;
#[doc(no_inline)]
pub use ggrs;
use ggrs::{Config, Frame, GgrsRequest, InputStatus};
use record::Record;

use crate::{
    checksum::{Checksums, Difference, Report},
    rewind::Checkpoint,
    world::World,
};

/// Connects one world to one session of any kind: peer to peer, spectator or SyncTest.
///
/// It owns the world's history while the session lasts, and forgets whatever is older than ggrs can
/// ask for. When the session is over, call [`World::forget_all`].
pub struct Rollback {
    window: Frame,
    frame: Frame,
    /// The first frame that has never been simulated.
    furthest: Frame,
    /// The frames that ggrs can load, oldest first.
    checkpoints: VecDeque<(Frame, Checkpoint)>,
    record: Record,
    /// The first error. Later requests would fail only for its sake, and name the wrong cause.
    failure: Option<RollbackError>,
}

/// One frame for the closure of [`Rollback::handle`] to simulate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Advance<'a, Input> {
    /// Each player's input. The statuses differ between peers. With three or more, so can the frame
    /// on which `Disconnected` begins.
    pub inputs: &'a [(Input, InputStatus)],
    /// Its number, counted from the start of the session.
    pub frame: Frame,
    /// Whether this peer has simulated it before. That differs between peers, so it is for sounds
    /// and logs, and never for the simulation.
    pub is_replay: bool,
}

impl Rollback {
    /// For a session that has not begun. `max_prediction` is what its method of that name returns,
    /// or 0 for a spectator. Do not give a peer-to-peer session a window of 1: ggrs 0.13 then
    /// panics when a peer times out.
    #[must_use]
    pub fn new(max_prediction: usize, checksums: Checksums) -> Self {
        let window = Frame::try_from(max_prediction).unwrap_or(Frame::MAX);
        Self {
            window,
            frame: 0,
            furthest: 0,
            checkpoints: VecDeque::new(),
            record: Record::new(checksums, window.max(128)),
            failure: None,
        }
    }

    /// Keeps [`report`](Self::report)s for this many frames, and at least for the prediction
    /// window. The default is 128. News of a desync takes ggrs's checksum interval and a round trip
    /// to arrive. With sparse saving it can take any time, or never come.
    #[must_use]
    pub fn keep_reports(mut self, frames: usize) -> Self {
        let frames = Frame::try_from(frames).unwrap_or(Frame::MAX);
        self.record.span = frames.max(self.window);
        self
    }

    /// Serves the requests from one call of the session's `advance_frame`. `advance` must simulate
    /// one frame from each player's input, and nothing else may change what it simulates.
    ///
    /// # Errors
    /// If a request cannot be served exactly. The rest are dropped, so the session cannot go on:
    /// every later call serves nothing and returns the same error.
    ///
    /// # Panics
    /// If an earlier call had another world, or where [`World::checkpoint`] or `advance` does. In
    /// the last two cases, every later call returns [`RollbackError::Interrupted`].
    #[track_caller]
    pub fn handle<C: Config>(
        &mut self,
        world: &mut World,
        requests: impl IntoIterator<Item = GgrsRequest<C>>,
        advance: impl FnMut(&mut World, Advance<'_, C::Input>),
    ) -> Result<(), RollbackError> {
        self.record.checksums.claim(world);
        if self.failure.is_none() {
            // What stands if user code panics, which drops the rest of the requests.
            self.failure = Some(RollbackError::Interrupted);
            self.failure = self.serve(world, requests, advance).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    #[track_caller]
    fn serve<C: Config>(
        &mut self,
        world: &mut World,
        requests: impl IntoIterator<Item = GgrsRequest<C>>,
        mut advance: impl FnMut(&mut World, Advance<'_, C::Input>),
    ) -> Result<(), RollbackError> {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = self.save(world, frame)?;
                    cell.save(frame, None, Some(checksum.into()));
                }
                GgrsRequest::LoadGameState { frame, .. } => self.load(world, frame)?,
                GgrsRequest::AdvanceFrame { inputs } => {
                    let (inputs, frame) = (&inputs[..], self.frame);
                    let is_replay = frame < self.furthest;
                    advance(
                        world,
                        Advance {
                            inputs,
                            frame,
                            is_replay,
                        },
                    );
                    self.frame += 1;
                    self.furthest = self.furthest.max(self.frame);
                }
            }
        }
        // Only now, since the list itself may load a frame that is too old once it is served.
        self.forget(world)
    }

    fn save(&mut self, world: &mut World, frame: Frame) -> Result<u64, RollbackError> {
        if frame != self.frame {
            return Err(RollbackError::OutOfStep {
                requested: frame,
                present: self.frame,
            });
        }
        // A stalled session saves one frame again and again, which must not pile up checkpoints.
        if let Some(checksum) = self.record.checksum_of(frame) {
            return Ok(checksum);
        }
        self.checkpoints.push_back((frame, world.checkpoint()));
        Ok(self.record.save(world, frame))
    }

    fn load(&mut self, world: &mut World, frame: Frame) -> Result<(), RollbackError> {
        let index = (self.checkpoints.iter().rposition(|saved| saved.0 == frame))
            .ok_or(RollbackError::NotKept { frame })?;
        world.rewind(self.checkpoints[index].1)?;
        self.checkpoints.truncate(index + 1);
        self.frame = frame;
        (self.record.load(world, frame))
            .map_err(|difference| RollbackError::NotRestored { frame, difference })
    }

    fn forget(&mut self, world: &mut World) -> Result<(), RollbackError> {
        let oldest = self.frame - self.window;
        // The newest stays in any case, as the world can only forget up to a checkpoint.
        let stale = (self.checkpoints.partition_point(|saved| saved.0 < oldest))
            .min(self.checkpoints.len().saturating_sub(1));
        if stale != 0 {
            self.checkpoints.drain(..stale);
            world.forget_before(self.checkpoints[0].1)?;
            self.record.forget(self.frame);
        }
        Ok(())
    }

    /// The frame that the world is about to simulate, counted from the start of the session.
    #[must_use]
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The checksum of the world as it is now, which may rest on predicted inputs. Lockstep and
    /// spectator sessions save no frames, so this and
    /// [`present_report`](Self::present_report) are how they compare.
    ///
    /// # Panics
    /// If an earlier call had another world.
    #[track_caller]
    pub fn present_checksum(&mut self, world: &World) -> u64 {
        self.record.update(world)
    }

    /// The report of the world as it is now.
    ///
    /// # Panics
    /// If an earlier call had another world.
    #[track_caller]
    pub fn present_report(&mut self, world: &World) -> Report {
        self.record.update(world);
        self.record.checksums.report(world)
    }

    /// The checksum of the state before the inputs of `frame`, if it was saved and is still kept.
    #[must_use]
    pub fn checksum(&self, frame: Frame) -> Option<u64> {
        self.record.checksum_of(frame)
    }

    /// The report of that state. Ask for it on [`ggrs::GgrsEvent::DesyncDetected`], and compare it
    /// with the other peer's. It visits every entity.
    #[must_use]
    pub fn report(&self, frame: Frame) -> Option<Report> {
        self.record.report_of(frame)
    }

    /// The first saved frame that came out differently after the latest rewind, and how, with the
    /// earlier run as the first of the two. This explains a SyncTest's
    /// [`ggrs::GgrsError::MismatchedChecksum`].
    #[must_use]
    pub fn replay_difference(&self) -> Option<(Frame, Difference)> {
        self.record.replay_difference()
    }
}

impl fmt::Debug for Rollback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rollback")
            .field("frame", &self.frame)
            .field("window", &self.window)
            .finish_non_exhaustive()
    }
}
