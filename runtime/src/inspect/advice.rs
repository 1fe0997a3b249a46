//! Chooses a setting from the cost of each.

use std::{fmt, ops::RangeInclusive};

use super::{
    Setting,
    totals::{ComponentTotals, Guesses},
    wording,
};
use crate::{component::history::Keeps, world::inspection::StampReader};

/// The present setting stays if its cost is within this ratio of the least.
const NOT_WORTH_AN_EDIT: f64 = 1.02;

/// Other settings whose costs are within this ratio count as equal.
const TIE: f64 = 1.005;

/// Added to every cost, so that nobody is told to edit a program for a few nanoseconds a frame.
const FLOOR_NANOSECONDS: f64 = 5_000.0;

/// The setting that a component should have, and what it is expected to gain.
///
/// It displays as a sentence or two that say why.
#[derive(Clone, Debug)]
pub struct Advice {
    setting: Setting,
    seconds_saved: RangeInclusive<f64>,
    bytes_saved: usize,
    reason: Reason,
}

#[derive(Clone, Copy, Debug)]
enum Reason {
    Untracked,
    Resource,
    BuiltIn,
    NothingBetter,
    Unread,
    FewChange,
    ManyChange,
    OtherPage,
}

impl Advice {
    pub(super) fn new(
        totals: &ComponentTotals,
        readers: &[StampReader],
        frames: u64,
        is_resource: bool,
        tracking_bytes: usize,
    ) -> Self {
        let present = totals.setting();
        let cost = |setting| {
            let work = totals.work_per_frame(setting, readers, frames);
            work.map(|work| work.nanoseconds())
        };
        let needs_stamps =
            !readers.is_empty() || totals.ty.is_keyed() || totals.ty.keeps() != Keeps::Nothing;
        let (setting, reason) = if present == Setting::None {
            (present, Reason::Untracked)
        } else if is_resource {
            (present, Reason::Resource)
        } else if totals.ty.key().name.starts_with("pagemark::") {
            (present, Reason::BuiltIn)
        } else if !needs_stamps {
            (Setting::None, Reason::Unread)
        } else {
            let allowed = |setting: &Setting| match setting {
                Setting::None => false,
                Setting::Default => !totals.ty.is_keyed(),
                Setting::Indexed { .. } => true,
            };
            let candidates = [present].into_iter().chain(Setting::ALL).filter(allowed);
            let costs: Vec<_> = candidates.map(|setting| (setting, cost(setting))).collect();
            match least_regretted(&costs) {
                best if best == present => (best, Reason::NothingBetter),
                Setting::Default => (Setting::Default, Reason::ManyChange),
                best if present == Setting::Default => (best, Reason::FewChange),
                best => (best, Reason::OtherPage),
            }
        };
        let (before, after) = (cost(present), cost(setting));
        let [one, other] = [0, 1].map(|guess| (before[guess] - after[guess]) / 1e9);
        Self {
            setting,
            seconds_saved: one.min(other)..=one.max(other),
            bytes_saved: match reason {
                Reason::Unread => tracking_bytes,
                _ => 0,
            },
            reason,
        }
    }

    /// The setting to have, which may be the present one.
    #[must_use]
    pub fn setting(&self) -> Setting {
        self.setting
    }

    /// The time that a frame is expected to save. The model was fitted on one machine, so take the
    /// order of magnitude.
    ///
    /// A column that is not `"indexed"` does not show whether its rows were written in a loop or
    /// one at a time. The range then covers both, and its start can be negative.
    #[must_use]
    pub fn seconds_saved(&self) -> RangeInclusive<f64> {
        self.seconds_saved.clone()
    }

    /// The memory that a change to `"none"` frees, or 0 for any other advice.
    #[must_use]
    pub fn bytes_saved(&self) -> usize {
        self.bytes_saved
    }

    /// The gains in a few words, or nothing if there are none.
    pub(super) fn gain(&self) -> String {
        let time = wording::time_range(&self.seconds_saved).map(|time| time + " a frame");
        let memory = (self.bytes_saved != 0).then(|| wording::bytes(self.bytes_saved));
        Vec::from_iter(time.into_iter().chain(memory)).join(", ")
    }
}

/// A setting's regret is the most that it costs over another, under either guess. This picks the
/// first whose regret is about the least. The first of `costs` is the present setting.
fn least_regretted(costs: &[(Setting, Guesses<f64>)]) -> Setting {
    let regret = |ours: &Guesses<f64>| {
        let ratios = costs.iter().flat_map(|(_, theirs)| ours.iter().zip(theirs));
        ratios
            .map(|(ours, theirs)| (ours + FLOOR_NANOSECONDS) / (theirs + FLOOR_NANOSECONDS))
            .fold(1.0, f64::max)
    };
    let regrets = || costs.iter().map(|(setting, cost)| (*setting, regret(cost)));
    let least = regrets().fold(f64::INFINITY, |least, (_, regret)| least.min(regret));
    let present = regrets()
        .take(1)
        .find(|(_, regret)| *regret <= least * NOT_WORTH_AN_EDIT);
    let first = present.or_else(|| regrets().find(|(_, regret)| *regret <= least * TIE));
    first.expect("the least is among them").0
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.reason {
            Reason::Untracked => {
                "It is not tracked, so its writes cannot be seen, and cost nothing extra."
            }
            Reason::Resource => "It is also a resource, which always has the default.",
            Reason::BuiltIn => "It is one of pagemark's own types, whose settings are fixed.",
            Reason::NothingBetter => {
                "No other setting that it can have would be noticeably faster."
            }
            Reason::Unread => "Nothing was seen to ask about its changes.",
            Reason::FewChange => "Its readers scan many rows that have not changed.",
            Reason::ManyChange => "Its summaries cost more to keep than they save its readers.",
            Reason::OtherPage => "Another size of page suits how its writes lie.",
        })?;
        let (least, most) = self.seconds_saved().into_inner();
        if matches!(self.reason, Reason::FewChange) && least != most {
            f.write_str(" The gain depends on whether rows are written in a loop or one at a time, which shows once it is indexed, so inspect it again then.")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_is_never_far_from_the_best_and_ties_go_to_the_first() {
        let [a, b, c] = [16, 64, 256].map(|page| Setting::Indexed { page });
        let costs = [(a, [1e6, 3e5]), (b, [1.1e6, 1.1e5]), (c, [2e6, 1e5])];
        assert_eq!(least_regretted(&costs), b);
        assert_eq!(least_regretted(&[(a, [1.01e6; 2]), (b, [1e6; 2])]), a);
        let costs = [(a, [1.03e6; 2]), (b, [1.015e6; 2]), (c, [1e6; 2])];
        assert_eq!(least_regretted(&costs), c);
        assert_eq!(least_regretted(&[(a, [50.0; 2]), (b, [5.0; 2])]), a);
    }
}
