//! What counts as good enough.

use std::fmt;

/// A bound on a figure.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// The figure must reach this.
    AtLeast(f64),
    /// The figure must not pass this.
    AtMost(f64),
}

impl Limit {
    pub(super) fn verdict(self, figure: f64) -> &'static str {
        let met = match self {
            Self::AtLeast(least) => figure >= least,
            Self::AtMost(most) => figure <= most,
        };
        if met { "met" } else { "**missed**" }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(least) => write!(f, "≥ {least}"),
            Self::AtMost(most) => write!(f, "≤ {most}"),
        }
    }
}

/// A bound on one contender's time divided by another's.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub(super) dividend: &'static str,
    pub(super) divisor: &'static str,
    pub(super) limit: Limit,
}

impl Target {
    /// `subject` must be at least `factor` times as fast as `baseline`.
    pub fn speed_at_least(factor: f64, subject: &'static str, baseline: &'static str) -> Self {
        Self {
            dividend: baseline,
            divisor: subject,
            limit: Limit::AtLeast(factor),
        }
    }

    /// `subject` may take at most `factor` times as long as `baseline`.
    pub fn time_at_most(factor: f64, subject: &'static str, baseline: &'static str) -> Self {
        Self {
            dividend: subject,
            divisor: baseline,
            limit: Limit::AtMost(factor),
        }
    }
}
