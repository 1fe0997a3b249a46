//! How figures are written, in the terminal and on the page alike.

use std::ops::RangeInclusive;

use super::{ComponentReport, Setting};

/// A column of the table, after the component's name.
pub(super) struct Figure {
    pub title: &'static str,
    pub meaning: &'static str,
    pub cell: fn(&ComponentReport) -> String,
}

const NOTHING: &str = "-";

pub(super) const FIGURES: [Figure; 10] = [
    Figure {
        title: "setting",
        meaning: "The present setting, and the rows of a page",
        cell: |it| it.setting().label(),
    },
    Figure {
        title: "rows",
        meaning: "The entities that have it now",
        cell: |it| grouped(it.rows() as u64),
    },
    Figure {
        title: "written",
        meaning: "The share of rows written or added in a frame",
        cell: |it| of_writes(it, it.written_share().map(percent)),
    },
    Figure {
        title: "clustered",
        meaning: "From 0 for writes to random rows, to 1 for one block",
        cell: |it| of_writes(it, it.clustering().map(|score| format!("{score:.2}"))),
    },
    Figure {
        title: "filters",
        meaning: "The systems with Changed or Added of it",
        cell: |it| grouped(it.filtering_systems() as u64),
    },
    Figure {
        title: "moves",
        meaning: "The values that go to another table in a frame",
        cell: |it| amount(it.moves_per_frame()),
    },
    Figure {
        title: "values",
        meaning: "The memory of its values",
        cell: |it| bytes(it.value_bytes()),
    },
    Figure {
        title: "tracking",
        meaning: "The memory of its stamps and summaries",
        cell: |it| bytes(it.tracking_bytes()),
    },
    Figure {
        title: "history",
        meaning: "The memory of its old and removed values",
        cell: |it| bytes(it.history_bytes()),
    },
    Figure {
        title: "indexes",
        meaning: "The memory of its value indexes",
        cell: |it| bytes(it.index_bytes()),
    },
];

fn of_writes(component: &ComponentReport, figure: Option<String>) -> String {
    let is_unknown = component.setting() == Setting::None;
    figure.unwrap_or_else(|| if is_unknown { "?" } else { NOTHING }.into())
}

/// Writes 4505600 as "4,505,600".
pub(super) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

pub(super) fn count(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// A number that is not negative, with at least two significant digits.
fn amount(number: f64) -> String {
    if number == 0.0 || number >= 10.0 {
        return grouped(number.round() as u64);
    }
    let decimals = (1.0 - number.log10().floor()) as usize;
    format!("{number:.decimals$}")
}

fn percent(share: f64) -> String {
    amount(share * 100.0) + "%"
}

pub(super) fn bytes(bytes: usize) -> String {
    match bytes {
        0 => NOTHING.into(),
        _ => bytesize::ByteSize(bytes as u64).display().si().to_string(),
    }
}

/// Seconds, as one time if both ends read the same. `None` if they are too few to mention.
pub(super) fn time_range(seconds: &RangeInclusive<f64>) -> Option<String> {
    const LEAST: f64 = 1e-8;
    let (scale, unit) = if *seconds.end() < 1e-3 {
        (1e6, "µs")
    } else {
        (1e3, "ms")
    };
    let [least, most] = [*seconds.start(), *seconds.end()].map(|time| match time.abs() {
        ..LEAST => amount(0.0),
        size if time < 0.0 => format!("-{}", amount(size * scale)),
        size => amount(size * scale),
    });
    (*seconds.end() >= LEAST).then(|| {
        if least == most {
            format!("{most} {unit}")
        } else {
            format!("{least} to {most} {unit}")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_figures_keep_their_digits() {
        let shares = [0.0, 0.000_002_2, 0.001_1, 0.25, 1.0].map(percent);
        assert_eq!(shares, ["0%", "0.00022%", "0.11%", "25%", "100%"]);
        let times =
            [2.5e-6..=2.5e-6, -3e-6..=4e-4, 4e-4..=1.2e-3].map(|it| time_range(&it).unwrap());
        assert_eq!(times, ["2.5 µs", "-3.0 to 400 µs", "0.40 to 1.2 ms"]);
        assert_eq!(time_range(&(0.0..=0.0)), None);
    }
}
