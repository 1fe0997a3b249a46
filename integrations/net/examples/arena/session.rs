//! One run: starts the server and the bots, plays the game, and checks the outcome.

use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};

use pagemark_net::renet::{ClientId, DefaultChannel};

use crate::check::{Report, bumps};
use crate::clock::Clock;
use crate::game::{GameOver, Player};
use crate::link::Link;
use crate::options::Options;
use crate::process::BotProcess;
use crate::server::Server;
use crate::timings::Timings;
use crate::{Fallible, simulation};

struct Bot {
    id: ClientId,
    process: BotProcess,
    link: Link,
    report: Option<Report>,
}

struct Session {
    server: Server,
    bots: Vec<Bot>,
    clock: Clock,
    deadline: Duration,
    /// The inputs applied and reports received, and when there was last a new one.
    progress: (u32, Instant),
}

pub fn run(options: &Options) -> Fallible {
    let Options {
        entities,
        bots,
        loss,
        lag,
        ..
    } = options;
    println!("{entities} entities, {bots} bots, {loss}% loss and {lag} ms of lag each way\n");

    let mut session = Session::start(options)?;
    let timings = session.play(options.ticks)?;
    timings.print();
    let traffic = session.bytes_per_tick(timings.ticks());
    session.collect_reports()?;
    session.judge(&traffic)
}

impl Session {
    fn start(options: &Options) -> Fallible<Self> {
        let world = simulation::new_world(options.entities);
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        let links = (0..options.bots).map(|_| Link::start(socket.local_addr()?, options));
        let links = links.collect::<Result<Vec<_>, _>>()?;
        let addresses = links.iter().map(|link| link.address).collect();
        let server = Server::new(world, socket, addresses, links.len())?;

        let mut bots = Vec::new();
        for (id, link) in (0..).zip(links) {
            let token = server.token(id, link.address)?;
            bots.push(Bot {
                id,
                process: BotProcess::start(&token, options.ticks)?,
                link,
                report: None,
            });
        }
        Ok(Self {
            server,
            bots,
            clock: Clock::start(),
            deadline: Duration::from_secs(options.deadline.into()),
            progress: (0, Instant::now()),
        })
    }

    /// Runs the server until it has applied so many inputs of every bot.
    fn play(&mut self, inputs: u32) -> Fallible<Timings> {
        let mut timings = Timings::default();
        while !self
            .bots
            .iter()
            .all(|bot| self.inputs_applied(bot) == Some(inputs))
        {
            let elapsed = self.next_tick()?;
            let server = &mut self.server;
            timings.time("receive packets", || server.receive(elapsed))?;
            timings.time("simulate", || server.simulate());
            timings.time("areas of interest", || server.choose_views());
            timings.time("replicate", || server.replicate());
            timings.time("send packets", || server.send_packets());
        }
        Ok(timings)
    }

    fn inputs_applied(&self, bot: &Bot) -> Option<u32> {
        let &player = self.server.players.get(&bot.id)?;
        Some(self.server.world.get::<Player>(player)?.inputs_applied)
    }

    /// Holds the world still until every bot has said what it has.
    fn collect_reports(&mut self) -> Fallible {
        while self.bots.iter().any(|bot| bot.report.is_none()) {
            let elapsed = self.next_tick()?;
            let server = &mut self.server;
            server.receive(elapsed)?;
            // Updates arrive in order, so a bot that has this one has all the others.
            if server.has_sent_all() {
                server.world.get_resource_or_insert_with(|| GameOver);
            }
            server.replicate();
            server.send_packets();
            for bot in &mut self.bots {
                if let Some(bytes) = server
                    .connections
                    .receive_message(bot.id, DefaultChannel::ReliableOrdered)
                {
                    bot.report = Some(postcard::from_bytes(&bytes)?);
                }
            }
        }
        Ok(())
    }

    /// Waits for the next tick, and returns the time since the last.
    fn next_tick(&mut self) -> Fallible<Duration> {
        self.fail_if_stuck()?;
        Ok(self.clock.wait())
    }

    fn fail_if_stuck(&mut self) -> Fallible {
        for bot in &mut self.bots {
            if let Some(status) = bot.process.exit_status()? {
                return Err(format!("bot {} has ended early, with {status}", bot.id).into());
            }
        }
        let inputs: u32 = self
            .bots
            .iter()
            .filter_map(|bot| self.inputs_applied(bot))
            .sum();
        let reports = self.bots.iter().filter(|bot| bot.report.is_some()).count() as u32;
        let (before, since) = self.progress;
        if inputs + reports > before {
            self.progress = (inputs + reports, Instant::now());
        } else if since.elapsed() > self.deadline {
            let (deadline, joined) = (self.deadline, self.server.players.len());
            let state = format!("{joined} players, {inputs} inputs and {reports} reports");
            return Err(format!("no progress for {deadline:?}, with {state}").into());
        }
        Ok(())
    }

    fn bytes_per_tick(&self, ticks: usize) -> Vec<[usize; 2]> {
        let totals = self.bots.iter().map(|bot| bot.link.bytes());
        totals.map(|bytes| bytes.map(|sum| sum / ticks)).collect()
    }

    fn judge(&self, traffic: &[[usize; 2]]) -> Fallible {
        let world = &self.server.world;
        println!(
            "\nbot  entities  bytes/tick in  bytes/tick out  bumps  corrections  inputs replayed"
        );
        for (bot, [bytes_in, bytes_out]) in self.bots.iter().zip(traffic) {
            let id = bot.id;
            let (Some(report), Some(&player)) = (&bot.report, self.server.players.get(&id)) else {
                return Err(format!("bot {id} has left").into());
            };
            println!(
                "{id:>3}{:>10}{bytes_in:>15}{bytes_out:>16}{:>7}{:>13}{:>17}",
                report.entity_count(),
                bumps(world, player),
                report.corrections.count,
                report.corrections.inputs_replayed,
            );
            let checked = report.check(world, player);
            checked
                .map_err(|difference| format!("bot {id} differs from the server: {difference}"))?;
        }
        println!("\nEvery bot has just what it is shown, and predicts the server's player.");
        Ok(())
    }
}
