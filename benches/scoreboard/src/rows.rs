//! What is measured, at which sizes, and against which targets.

mod everyday;
mod scaling;
mod small;

use std::rc::Rc;
use std::time::Duration;

use pagemark_harness::{Target, Workload};
use pagemark_workloads::names::*;
use pagemark_workloads::{Size, Work};

use crate::Field;

/// In a target, the quickest of these in the row.
pub const FASTEST_PEER: &str = "fastest peer";
pub const PEERS: &[&str] = &[
    BEVY,
    BEVY_SUMMARY,
    BEVY_SPARSE,
    HECS,
    SHIPYARD,
    LEGION,
    FLECS,
    SKY,
];
/// The same without shipyard.
pub const FASTEST_WITH_ARCHETYPES: &str = "fastest peer with archetypes";

/// The rows that share a table.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Changes,
    Or,
    Access,
    Structure,
    Sparse,
    Rollback,
    Small,
    Scaling,
}

impl Section {
    /// The word that selects it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Changes => "changes",
            Self::Or => "filters",
            Self::Access => "access",
            Self::Structure => "structure",
            Self::Sparse => "storage",
            Self::Rollback => "rollback",
            Self::Small => "small",
            Self::Scaling => "scaling",
        }
    }

    /// How long to go on taking samples of one row.
    pub fn budget(self) -> Duration {
        Duration::from_millis(match self {
            Self::Scaling => 200,
            Self::Small => 300,
            _ => 2_000,
        })
    }
}

pub struct Row {
    pub section: Section,
    pub name: String,
    pub entries: Vec<Entry>,
    pub targets: Vec<Target>,
    pub charted: bool,
    /// The number of entities, if the table of memory shows this row.
    pub weighed_rows: Option<u32>,
    pub scale: Option<Scale>,
}

pub struct Entry {
    pub name: &'static str,
    pub build: Rc<dyn Fn() -> Box<dyn Workload>>,
}

/// A row's place in the tables of scaling.
pub struct Scale {
    pub work: &'static str,
    pub heading: String,
    pub rows: u32,
    /// How many rows or calls the job has, by which its time is divided.
    pub units: u32,
}

impl Row {
    fn new(section: Section, name: impl Into<String>) -> Self {
        Self {
            section,
            name: name.into(),
            entries: Vec::new(),
            targets: Vec::new(),
            charted: false,
            weighed_rows: None,
            scale: None,
        }
    }

    /// The text in which the words of a filter are looked for.
    pub fn title(&self) -> String {
        format!("{}: {}", self.section.word(), self.name)
    }

    /// Enters those of the named engines that were built, and can do the work.
    fn enter(self, field: &Field, names: &[&'static str], work: Work, size: Size) -> Self {
        let enter = |row: Self, &name| row.enter_as(name, field, name, work, size);
        names.iter().fold(self, enter)
    }

    fn enter_as(
        mut self,
        name: &'static str,
        field: &Field,
        engine: &str,
        work: Work,
        size: Size,
    ) -> Self {
        let engine = field.engines.iter().find(|each| each.name == engine);
        if let Some(&engine) = engine.filter(|engine| engine.can_do(work)) {
            let build = Rc::new(move || (engine.build)(work, size));
            self.entries.push(Entry { name, build });
        }
        self
    }

    fn faster(mut self, factor: f64, subject: &'static str, baseline: &'static str) -> Self {
        self.targets
            .push(Target::speed_at_least(factor, subject, baseline));
        self
    }

    fn within(mut self, factor: f64, subject: &'static str, baseline: &'static str) -> Self {
        self.targets
            .push(Target::time_at_most(factor, subject, baseline));
        self
    }

    fn weighed(self, rows: u32) -> Self {
        Self {
            weighed_rows: Some(rows),
            ..self
        }
    }

    fn charted(self) -> Self {
        Self {
            charted: true,
            ..self
        }
    }
}

pub fn all(field: &Field) -> Vec<Row> {
    let parts = [everyday::rows, small::rows, scaling::rows];
    parts.iter().flat_map(|rows| rows(field)).collect()
}

fn size(rows: u32, archetypes: u32) -> Size {
    // Enough that reading the clock, and a cold start, are lost in them.
    let passes = u64::from(500_000 / rows).clamp(1, 1_000);
    Size {
        rows,
        archetypes,
        passes,
    }
}

/// The contenders of work that reads changes.
const READERS: &[&str] = &[
    DEFAULT,
    INDEXED,
    BEVY,
    BEVY_SUMMARY,
    HECS,
    SHIPYARD,
    LEGION,
    FLECS,
    FLOOR,
];
/// The contenders of other work.
const EVERYONE: &[&str] = &[
    UNTRACKED, DEFAULT, INDEXED, BEVY, HECS, SHIPYARD, LEGION, FLECS, SKY, FLOOR,
];
