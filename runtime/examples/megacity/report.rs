//! What the example prints.

use std::time::Duration;

use crate::options::Options;

/// The time that each frame spent on each step, in one `change` mode.
pub struct Timings {
    mode: &'static str,
    pub moving: Vec<Duration>,
    /// A part of `extracting`.
    pub finding: Vec<Duration>,
    pub extracting: Vec<Duration>,
    /// Empty without `--report`.
    pub sampling: Vec<Duration>,
    #[cfg(feature = "inspect")]
    pub inspection: Option<pagemark::inspect::Report>,
}

impl Timings {
    pub fn new(mode: &'static str) -> Self {
        Self {
            mode,
            moving: Vec::new(),
            finding: Vec::new(),
            extracting: Vec::new(),
            sampling: Vec::new(),
            #[cfg(feature = "inspect")]
            inspection: None,
        }
    }

    /// What each frame took to move the vehicles, and to find and extract them.
    fn frames(&self) -> Vec<Duration> {
        let steps = self.moving.iter().zip(&self.extracting);
        steps
            .map(|(&moving, &extracting)| moving + extracting)
            .collect()
    }
}

pub fn print_plan(options: &Options) {
    println!(
        "{} entities: {} buildings, and {} vehicles with four wheels each.\n\
         In each of {} frames, {} vehicles move and {} are replaced.\n",
        grouped(options.entities),
        grouped(options.buildings()),
        grouped(options.vehicles()),
        grouped(options.frames),
        grouped(options.changes),
        grouped(options.turnover()),
    );
}

pub fn print_results(indexed: &Timings, default: &Timings) {
    println!(
        "\n{:<22}{:>12}{:>12}{:>10}",
        "median per frame", indexed.mode, default.mode, "speed-up"
    );
    print_step("the whole frame", &indexed.frames(), &default.frames());
    print_step("move the vehicles", &indexed.moving, &default.moving);
    print_step("find what changed", &indexed.finding, &default.finding);
    print_step(
        "find and extract it",
        &indexed.extracting,
        &default.extracting,
    );
    if !indexed.sampling.is_empty() {
        print_step("sample the world", &indexed.sampling, &default.sampling);
    }
    println!("\nIn both modes, the uploaded buffer equals a full scan.");
}

/// Prints what the inspector saw, if it ran, and writes its page.
#[cfg(feature = "inspect")]
pub fn publish_inspection(options: &Options, timings: &Timings) -> Result<(), String> {
    let (Some(path), Some(report)) = (&options.report, &timings.inspection) else {
        return Ok(());
    };
    println!("\nThe inspector, on the {} mode:\n{report}", timings.mode);
    std::fs::write(path, report.to_html())
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("\nThe heat maps are in {}.", path.display());
    Ok(())
}

fn print_step(step: &str, indexed: &[Duration], default: &[Duration]) {
    let (indexed, default) = (median(indexed), median(default));
    let speed_up = default.div_duration_f64(indexed);
    println!("{step:<22}{indexed:>12.1?}{default:>12.1?}{speed_up:>9.1}×");
}

fn median(times: &[Duration]) -> Duration {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    sorted[sorted.len() / 2]
}

/// Writes 4505600 as "4,505,600".
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
