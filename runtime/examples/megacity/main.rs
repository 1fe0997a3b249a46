//! A city of millions of entities, of which a few thousand move, come or go each frame. How long
//! does it take to move them, and for the renderer to bring its buffer up to date?
//!
//! The same city runs twice, and only its components' `change` attribute differs.

#![expect(clippy::duplicate_mod, reason = "one city is compiled once per mode")]

mod components;
mod options;
mod progress;
mod report;
mod scene;

#[path = "."]
mod indexed {
    crate::components::declare!("indexed");
    pub mod city;
}

#[path = "."]
mod default {
    crate::components::declare!("default");
    pub mod city;
}

use std::process::ExitCode;

use options::Options;

fn main() -> ExitCode {
    match run(&argh::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("megacity: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), String> {
    options.validate()?;
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build: add --release for times that mean something.");
    }
    report::print_plan(options);
    // One after the other, so that only one city is in memory at a time.
    let indexed = indexed::city::simulate(options)?;
    let default = default::city::simulate(options)?;
    report::print_results(&indexed, &default);
    #[cfg(feature = "inspect")]
    report::publish_inspection(options, &default)?;
    Ok(())
}
