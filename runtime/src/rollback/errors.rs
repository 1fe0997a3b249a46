//! Why a request cannot be served.

use ggrs::Frame;

use crate::{checksum::Difference, rewind::HistoryError};

/// Why [`Rollback::handle`](super::Rollback::handle) gave up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// The session is at another frame than the world. Only a request to save shows this.
    #[non_exhaustive]
    #[error(
        "the session is at frame {requested}, but the world at {present}; hand every request to `handle`, and make a new `Rollback` for each session"
    )]
    OutOfStep {
        /// The frame that the session asked to save.
        requested: Frame,
        /// The frame that the world is at.
        present: Frame,
    },
    /// An earlier call panicked, and so left requests unserved.
    #[error(
        "an earlier call of `handle` panicked, and dropped some of the session's requests; start a new session"
    )]
    Interrupted,
    /// The session asked to load a frame that is not kept.
    #[non_exhaustive]
    #[error(
        "the session loads frame {frame}, which is not kept; give `Rollback::new` the session's `max_prediction()`"
    )]
    NotKept {
        /// The frame.
        frame: Frame,
    },
    /// A rewind did not bring back a checked value, so the peers would have parted.
    #[non_exhaustive]
    #[error("frame {frame} is not as it was saved: {difference}; give that type `history`")]
    NotRestored {
        /// The frame that was loaded.
        frame: Frame,
        /// Between the frame as it was saved, and as it was loaded.
        difference: Difference,
    },
    /// The world refused, as when something else has ended its checkpoints.
    #[error("cannot roll back: {0}")]
    History(HistoryError),
}

impl From<HistoryError> for RollbackError {
    fn from(error: HistoryError) -> Self {
        Self::History(error)
    }
}
