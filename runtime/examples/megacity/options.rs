//! The command line.

use std::path::PathBuf;

use argh::FromArgs;

use crate::report::grouped;

/// A vehicle and its four wheels.
pub const PARTS_PER_VEHICLE: usize = 5;

/// A city of this size already takes well over 10 GB.
const MAX_ENTITIES: usize = 100_000_000;

/// Times how long a renderer takes to find the few entities that changed in a large city.
#[derive(FromArgs)]
pub struct Options {
    /// entities in all; half are buildings, and half vehicles and their wheels (default 4505600)
    #[argh(option, default = "4_505_600")]
    pub entities: usize,

    /// vehicles that move each frame (default 5000)
    #[argh(option, default = "5_000")]
    pub changes: usize,

    /// other vehicles that leave each frame, and are replaced (default a fiftieth of --changes)
    #[argh(option)]
    turnover: Option<usize>,

    /// frames to time (default 100)
    #[argh(option, default = "100")]
    pub frames: usize,

    /// inspect the city, and write the report on the default mode to this HTML file (needs
    /// --features inspect)
    #[argh(option, arg_name = "file")]
    pub report: Option<PathBuf>,
}

impl Options {
    pub fn vehicles(&self) -> usize {
        self.entities / 2 / PARTS_PER_VEHICLE
    }

    pub fn turnover(&self) -> usize {
        self.turnover.unwrap_or(self.changes / 50)
    }

    pub fn buildings(&self) -> usize {
        self.entities - self.vehicles() * PARTS_PER_VEHICLE
    }

    pub fn validate(&self) -> Result<(), String> {
        if !(1..=MAX_ENTITIES).contains(&self.entities) {
            return Err(format!(
                "--entities must be from 1 to {}",
                grouped(MAX_ENTITIES)
            ));
        }
        if self.frames == 0 {
            return Err("--frames must be at least 1".into());
        }
        if self.report.is_some() && !cfg!(feature = "inspect") {
            return Err("--report needs the inspector: build with --features inspect".into());
        }
        if self.changes.saturating_add(self.turnover()) > self.vehicles() {
            return Err(format!(
                "cannot move {} vehicles and replace {} a frame in a city that has {}: \
                 lower --changes or --turnover, or raise --entities",
                grouped(self.changes),
                grouped(self.turnover()),
                grouped(self.vehicles()),
            ));
        }
        Ok(())
    }
}
