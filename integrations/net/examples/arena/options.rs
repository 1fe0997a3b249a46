//! The command line.

use std::ops::RangeInclusive;

use argh::FromArgs;

/// Runs a server and its bots as separate processes, and checks the bots against the server.
#[derive(FromArgs)]
pub struct Options {
    /// entities in the world, of which one in a hundred moves (default 1000000)
    #[argh(option, default = "1_000_000")]
    pub entities: u32,

    /// clients, each in a process of its own (default 8)
    #[argh(option, default = "8")]
    pub bots: u32,

    /// ticks that each bot plays, at 60 a second (default 600)
    #[argh(option, default = "600")]
    pub ticks: u32,

    /// percentage of packets that are lost, each way (default 2)
    #[argh(option, default = "2")]
    pub loss: u32,

    /// milliseconds that a packet is held up, each way (default 40)
    #[argh(option, default = "40")]
    pub lag: u32,

    /// seconds without progress after which the run fails (default 30)
    #[argh(option, default = "30")]
    pub deadline: u32,

    /// be a bot, whose connect token comes on the standard input
    #[argh(switch, hidden_help)]
    pub as_bot: bool,
}

impl Options {
    pub fn validate(&self) -> Result<(), String> {
        within("--entities", self.entities, 1_000..=20_000_000)?;
        within("--bots", self.bots, 1..=100)?;
        within("--ticks", self.ticks, 1..=1_000_000)?;
        within("--loss", self.loss, 0..=50)?;
        within("--lag", self.lag, 0..=1_000)?;
        within("--deadline", self.deadline, 1..=3_600)
    }
}

fn within(name: &str, value: u32, range: RangeInclusive<u32>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(format!("{name} must be from {least} to {most}"))
}
