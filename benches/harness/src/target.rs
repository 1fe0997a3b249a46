//! What counts as good enough.

use std::fmt;

use super::markdown::three_digits;

/// A bound on a figure.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// The figure must reach this.
    AtLeast(f64),
    /// The figure must not pass this.
    AtMost(f64),
}

impl Limit {
    /// Says whether `figure` is within the bound, as a cell of a table.
    pub fn verdict(self, figure: f64) -> &'static str {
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
    dividend: &'static str,
    divisor: &'static str,
    limit: Limit,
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

    /// Divides the two times, if both are known.
    pub fn ratio(&self, seconds_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
        Some(seconds_of(self.dividend)? / seconds_of(self.divisor)?)
    }

    /// Returns four cells of a table: what is divided, the ratio, its limit and the verdict.
    pub fn judge(&self, seconds_of: impl Fn(&str) -> Option<f64>) -> [String; 4] {
        let ratio = self.ratio(seconds_of);
        // A peer's time is missing from a build without it.
        let verdict = ratio.map_or("not measured", |ratio| self.limit.verdict(ratio));
        [
            format!("{} ÷ {}", self.dividend, self.divisor),
            ratio.map_or_else(String::new, |ratio| three_digits(ratio) + "×"),
            format!("{}×", self.limit),
            verdict.into(),
        ]
    }
}
