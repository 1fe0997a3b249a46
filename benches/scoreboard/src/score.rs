//! Measures a row, in a process of its own.
//!
//! What one row leaves in the allocator, huge pages above all, would change the times of the next.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pagemark_harness::{Case, Measured, Target, measure};
use pagemark_workloads::names::SHIPYARD;

use crate::rows::{FASTEST_PEER, FASTEST_WITH_ARCHETYPES, PEERS, Row};

pub struct Score<'a> {
    pub row: &'a Row,
    /// By entry.
    measured: Vec<Measured>,
}

/// The child's half: prints the seconds and bytes of each entry.
pub fn measure_here(row: &Row) {
    let case = row
        .entries
        .iter()
        .fold(Case::new(&row.name), |case, entry| {
            let build = entry.build.clone();
            case.contender(entry.name, move || build())
        });
    for measured in measure(&case, row.section.budget()) {
        println!("{} {}", measured.seconds, measured.heap_bytes);
    }
}

impl<'a> Score<'a> {
    /// The parent's half: runs this program again, with the same arguments and the row's title.
    pub fn measure(row: &'a Row) -> Result<Self> {
        let title = row.title();
        eprintln!("measuring {title}");
        let output = Command::new(std::env::current_exe()?)
            .args(["--here", &title])
            .args(std::env::args_os().skip(1))
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "{title}: {}", output.status);
        let parse = |line: &str| {
            let (seconds, bytes) = line.split_once(' ').context("two numbers were expected")?;
            Ok(Measured {
                seconds: seconds.parse()?,
                heap_bytes: bytes.parse()?,
            })
        };
        let text = String::from_utf8(output.stdout)?;
        let measured = text.lines().map(parse).collect::<Result<_>>()?;
        Ok(Self { row, measured })
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Measured)> {
        let names = self.row.entries.iter().map(|entry| entry.name);
        names.zip(self.measured.iter().copied())
    }

    pub fn of(&self, name: &str) -> Option<Measured> {
        self.entries()
            .find(|(each, _)| *each == name)
            .map(|(_, measured)| measured)
    }

    /// Also answers for the names that stand for the fastest peer.
    pub fn seconds_of(&self, name: &str) -> Option<f64> {
        let stands_for = |each: &str| match name {
            FASTEST_PEER => PEERS.contains(&each),
            FASTEST_WITH_ARCHETYPES => PEERS.contains(&each) && each != SHIPYARD,
            _ => each == name,
        };
        let meant = self.entries().filter(|(each, _)| stands_for(each));
        meant
            .map(|(_, measured)| measured.seconds)
            .min_by(f64::total_cmp)
    }

    pub fn judge(&self, target: &Target) -> [String; 4] {
        target.judge(|name| self.seconds_of(name))
    }

    /// Returns the target with the highest ratio, and that ratio.
    pub fn highest_ratio(&self) -> Option<(&Target, f64)> {
        let ratio =
            |target: &'a Target| Some((target, target.ratio(|name| self.seconds_of(name))?));
        self.row
            .targets
            .iter()
            .filter_map(ratio)
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
