//! Why a request of a ggrs session cannot be carried out.

use ggrs::Frame;

use crate::{checksum::Difference, rewind::HistoryError};

/// Why [`Rollback::handle`](super::Rollback::handle) gave up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// The session and the world are at different frames. This is noticed at a request to save.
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
    /// An earlier call of `handle` panicked before it had carried out all its requests.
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
        /// The frame that the session asked to load.
        frame: Frame,
    },
    /// A rewind did not restore a value that is in the checksum, so the peers would go out of sync.
    #[non_exhaustive]
    #[error("frame {frame} is not as it was saved: {difference}; give that type `history`")]
    NotRestored {
        /// The frame that was loaded.
        frame: Frame,
        /// What differs between the frame as it was saved and as it was loaded.
        difference: Difference,
    },
    /// The world could not rewind, for example because other code made it forget the checkpoint.
    #[error("cannot roll back: {0}")]
    History(HistoryError),
}

impl From<HistoryError> for RollbackError {
    fn from(error: HistoryError) -> Self {
        Self::History(error)
    }
}
