//! Collects results, and shows them beside their targets.

use std::fmt;
use std::process::ExitCode;

use super::markdown::{time, write_table};
use super::{Case, Limit, Target, measure};

/// Target tables in the making: one of times, and one of other figures. Displays as Markdown.
#[derive(Default)]
pub struct Report {
    filters: Vec<String>,
    timed: Vec<Timed>,
    figures: Vec<Vec<String>>,
}

impl Report {
    /// Makes a report that skips work whose name contains none of the program's arguments.
    pub fn from_args() -> Self {
        // Cargo passes `--bench`.
        let filters = std::env::args().skip(1).filter(|arg| !arg.starts_with('-'));
        Self {
            filters: filters.collect(),
            ..Self::default()
        }
    }

    /// Times a case.
    ///
    /// # Panics
    ///
    /// If its contenders' checksums differ.
    pub fn time(&mut self, case: &Case) {
        if self.begin(&case.name) {
            let names = case.contenders.iter().map(|contender| contender.name);
            self.timed.push(Timed {
                work: case.name.clone(),
                seconds: names.zip(measure::medians(case)).collect(),
                targets: case.targets.clone(),
            });
        }
    }

    /// Measures something other than time. It is judged as it is shown, to two decimals, so that a
    /// fixed cost spread over millions of rows counts as nothing. Without a limit it is only shown.
    pub fn figure(
        &mut self,
        name: &str,
        limit: impl Into<Option<Limit>>,
        measure: impl FnOnce() -> f64,
    ) {
        if self.begin(name) {
            let limit = limit.into();
            let figure = (measure() * 100.0).round() / 100.0;
            self.figures.push(vec![
                name.into(),
                format!("{figure:.2}"),
                limit.map_or_else(String::new, |limit| limit.to_string()),
                limit.map_or("", |limit| limit.verdict(figure)).into(),
            ]);
        }
    }

    /// Prints the tables. A missed target is a result; a filter that matched nothing is a failure.
    pub fn finish(self) -> ExitCode {
        if self.timed.is_empty() && self.figures.is_empty() {
            eprintln!("no work has a name that contains {:?}", self.filters);
            return ExitCode::FAILURE;
        }
        print!("{self}");
        ExitCode::SUCCESS
    }

    /// Announces the work, unless it is to be skipped.
    fn begin(&self, name: &str) -> bool {
        let wanted = self.filters.is_empty() || self.filters.iter().any(|f| name.contains(f));
        if wanted {
            eprintln!("measuring {name}");
        }
        wanted
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut contenders = Vec::new();
        for (name, _) in self.timed.iter().flat_map(|timed| &timed.seconds) {
            if !contenders.contains(name) {
                contenders.push(*name);
            }
        }
        let judgement = ["ratio of", "ratio", "target", "result"];
        let header = [&["work"], &contenders[..], &judgement].concat();
        let lines = self.timed.iter().flat_map(|timed| timed.lines(&contenders));
        write_table(f, &header, &lines.collect::<Vec<_>>())?;
        write_table(f, &["figure", "value", "target", "result"], &self.figures)
    }
}

struct Timed {
    work: String,
    seconds: Vec<(&'static str, f64)>,
    targets: Vec<Target>,
}

impl Timed {
    /// Returns a line for each target, or one with only times if there is none.
    fn lines(&self, contenders: &[&str]) -> Vec<Vec<String>> {
        let mut times = vec![self.work.clone()];
        for contender in contenders {
            times.push(self.seconds_of(contender).map_or_else(String::new, time));
        }
        let judge = |target: &Target| target.judge(|name| self.seconds_of(name));
        let mut judgements: Vec<_> = self.targets.iter().map(judge).collect();
        if judgements.is_empty() {
            judgements.push(Default::default());
        }
        judgements
            .iter()
            .map(|judgement| [&times[..], judgement].concat())
            .collect()
    }

    fn seconds_of(&self, contender: &str) -> Option<f64> {
        let found = self.seconds.iter().find(|(name, _)| *name == contender);
        found.map(|&(_, seconds)| seconds)
    }
}
