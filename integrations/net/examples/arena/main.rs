//! A server with a large world, and bots that each see a small part of it.
//!
//! `cargo run --release -p pagemark-net --example arena`
//!
//! This process is the server, and starts itself again for each bot. They talk over UDP on the
//! loopback address. At the end the server checks every bot's world and prediction against its own.
//!
//! | to copy for | read |
//! |---|---|
//! | both sides | `game`, `clock` |
//! | a server | `server`, `simulation` |
//! | a client | `bot`, `prediction` |
//!
//! The other files run, measure and check this demonstration.

mod bot;
mod check;
mod clock;
mod game;
mod link;
mod options;
mod prediction;
mod process;
mod server;
mod session;
mod simulation;
mod timings;

use std::error::Error;
use std::process::ExitCode;

use options::Options;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

fn run(options: &Options) -> Fallible {
    options.validate()?;
    if options.as_bot {
        bot::run(process::attach_to_parent()?, options.ticks)
    } else {
        session::run(options)
    }
}

fn main() -> ExitCode {
    let options: Options = argh::from_env();
    match run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let side = if options.as_bot { "bot" } else { "arena" };
            eprintln!("{side}: {error}");
            ExitCode::FAILURE
        }
    }
}
