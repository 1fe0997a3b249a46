//! Times the clean release build of a new crate that has one dependency.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use pagemark_harness::Target;
use pagemark_harness::markdown::time;

use crate::tables::table;

/// Builds once with each crate, both with their default features, and returns the table.
pub fn measure() -> Result<String> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let source = format!("{{ path = '{}' }}", workspace.join("runtime").display());
    let ours = seconds_to_build(&workspace, "pagemark", &source)?;
    let theirs = seconds_to_build(&workspace, "bevy_ecs", "'0.20'")?;

    let target = Target::time_at_most(0.6, "pagemark", "bevy_ecs");
    let judgement = target.judge(|name| Some(if name == "pagemark" { ours } else { theirs }));
    let line = [
        vec!["clean release build".into(), time(ours), time(theirs)],
        judgement.into(),
    ];
    let header = [
        "work", "pagemark", "bevy_ecs", "ratio of", "ratio", "target", "result",
    ];
    Ok(table(&header, &[line.concat()]))
}

fn seconds_to_build(workspace: &Path, name: &str, source: &str) -> Result<f64> {
    eprintln!("measuring build: {name}");
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    let package = "[workspace]\n[package]\nname = 'fresh'\nedition = '2024'";
    fs::write(
        root.join("Cargo.toml"),
        format!("{package}\n[dependencies]\n{name} = {source}\n"),
    )?;
    // The versions that the rest of the shoot-out measures.
    fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock"))?;
    fs::create_dir(root.join("src"))?;
    let program = format!("fn main() {{ std::hint::black_box({name}::prelude::World::new()); }}");
    fs::write(root.join("src/main.rs"), program)?;

    cargo(root, &["fetch"])?;
    let start = Instant::now();
    cargo(
        root,
        &["build", "--release", "--frozen", "--target-dir", "target"],
    )?;
    Ok(start.elapsed().as_secs_f64())
}

fn cargo(root: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new("cargo");
    // Neither the benchmark's flags nor a compiler cache belong in a new user's build.
    command
        .current_dir(root)
        .env("RUSTFLAGS", "")
        .env("RUSTC_WRAPPER", "");
    let status = command.arg("--quiet").args(arguments).status()?;
    ensure!(status.success(), "cargo {}: {status}", arguments[0]);
    Ok(())
}
