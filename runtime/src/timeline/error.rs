//! What a timeline refuses.

use std::{error::Error, fmt};

use super::order::LONGEST_CHAIN;

/// Why a call on a [`Timeline`](super::Timeline) failed. The timeline stays usable, unless it
/// is [`Broken`](TimelineErrorKind::Broken).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimelineError {
    /// What went wrong.
    pub kind: TimelineErrorKind,
    /// The time of the event, or the time that was asked for. For a stale id, whose event is
    /// gone, the time that the timeline has reached.
    pub time: u64,
    /// The type of the event, if there is one.
    pub event: Option<&'static str>,
}

/// The cause of a [`TimelineError`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimelineErrorKind {
    /// Another inserted event has the same time and key.
    #[non_exhaustive]
    KeyInUse {
        /// The key.
        key: u64,
    },
    /// The time is before the one given to `forget_before`.
    #[non_exhaustive]
    Forgotten {
        /// The earliest time that is kept.
        horizon: u64,
    },
    /// The event was removed or forgotten, or is another timeline's.
    StaleId,
    /// `remove` was given an event that another event scheduled.
    NotInserted,
    /// `run_until` was given an earlier time than before.
    #[non_exhaustive]
    Backwards {
        /// The time that the timeline has reached.
        reached: u64,
    },
    /// `past` was given a time that `run_until` has not covered.
    NotReached,
    /// The event scheduled another before its own time.
    #[non_exhaustive]
    ScheduledIntoPast {
        /// The time that it asked for.
        requested: u64,
    },
    /// The event would make a chain of more than 65,535 events at one instant.
    ChainTooLong,
    /// An edit of the event would set off a hook, an observer or a relationship, whose work a timeline
    /// could not take back.
    #[non_exhaustive]
    SetsOffHook {
        /// The Rust path of the type that it edited.
        component: &'static str,
    },
    /// The event is the first that did something else in a run from the start.
    #[non_exhaustive]
    Diverged {
        /// What differed, for people to read.
        difference: String,
    },
    /// A panic stopped a repair halfway. Only `world` and `into_world` still work.
    Broken,
}

pub(super) const BROKEN: &str = "a panic stopped a repair halfway; take the world out with `into_world`, or start a new timeline";

impl TimelineErrorKind {
    pub(super) fn at(self, time: u64, event: Option<&'static str>) -> TimelineError {
        TimelineError {
            kind: self,
            time,
            event,
        }
    }
}

impl fmt::Display for TimelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use TimelineErrorKind::*;

        if let Some(event) = self.event {
            write!(f, "`{event}` ")?;
        }
        // A stale id no longer tells its event's time.
        if self.kind != StaleId {
            write!(f, "at time {}: ", self.time)?;
        }
        match &self.kind {
            KeyInUse { key } => write!(f, "key {key} is in use; give another, or remove its event"),
            Forgotten { horizon } => write!(
                f,
                "everything before {horizon} is forgotten; give `forget_before` an earlier time"
            ),
            StaleId => f.write_str("the event was removed or forgotten, or is another timeline's"),
            NotInserted => f.write_str("an event scheduled it, so only an event can cancel it"),
            Backwards { reached } => write!(
                f,
                "the timeline has run until {reached} already; use `past` to read an earlier time"
            ),
            NotReached => f.write_str("the timeline has not run that far; call `run_until` first"),
            ScheduledIntoPast { requested } => {
                write!(
                    f,
                    "it scheduled an event into the past, at {requested}; times are absolute, so use `at.now() + delay`"
                )
            }
            ChainTooLong => write!(
                f,
                "it makes a chain of more than {LONGEST_CHAIN} events at one instant; schedule for a later time"
            ),
            SetsOffHook { component } => write!(
                f,
                "its edit of `{component}` would set off a hook, an observer or a relationship; use a type without those in events"
            ),
            Diverged { difference } => write!(f, "a run from the start differs: {difference}"),
            Broken => f.write_str(BROKEN),
        }
    }
}

impl Error for TimelineError {}
