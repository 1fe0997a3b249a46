//! Whether a chain of wake-ups depends on how many others sleep.

use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Target, Workload};

use super::scene::{MILLION, Signal, Watcher};

const LINKS: usize = 100;

pub fn report(report: &mut Report) {
    for (which, roaming) in [("the same", false), ("a random", true)] {
        let name = format!("a write wakes {which} chain of {LINKS}, 1M and 10k sleepers");
        let case = Case::new(name)
            .contender("large", move || Box::new(Chains::new(MILLION, roaming)))
            .contender("small", move || Box::new(Chains::new(10_000, roaming)))
            .target(Target::time_at_most(2.0, "large", "small"));
        report.time(&case);
    }
}

fn relay(turn: Turn<Watcher>, watchers: Query<&Watcher>, mut signals: Query<&mut Signal>) -> Wait {
    let target = watchers.get(turn.entity()).expect("it is one").target;
    let heard = signals.get(target).expect("it has one").0;
    signals.get_mut(turn.entity()).expect("it has one").0 = heard + 1;
    Wait::changed::<Signal>(target)
}

/// Every sleeper is a link of some chain, and each chain is spread evenly over the whole world.
struct Chains {
    world: World,
    heads: Vec<Entity>,
    tails: Vec<Entity>,
    /// Draws the chain of each sample, unless it is always the first.
    random: Option<fastrand::Rng>,
    chain: usize,
    value: u64,
}

impl Chains {
    fn new(sleepers: usize, roaming: bool) -> Self {
        let mut world = World::new();
        let heads = (0..sleepers / LINKS).map(|_| Signal(0));
        let heads: Vec<_> = world.spawn_batch(heads).collect();
        let mut tails = heads.clone();
        for _ in 0..LINKS {
            let link = |target| (Watcher { target }, Signal(0));
            tails = world.spawn_batch(tails.into_iter().map(link)).collect();
        }
        world.add_actor(relay);
        assert_eq!(world.run_round(), sleepers);
        Self {
            world,
            heads,
            tails,
            random: roaming.then(|| fastrand::Rng::with_seed(1)),
            chain: 0,
            value: 0,
        }
    }
}

impl Workload for Chains {
    fn prepare(&mut self) {
        self.value += 1;
        if let Some(random) = &mut self.random {
            self.chain = random.usize(..self.heads.len());
        }
    }

    fn run(&mut self) {
        let head = self.world.get_mut::<Signal>(self.heads[self.chain]);
        head.expect("it has one").0 = self.value;
        assert_eq!(self.world.run_round(), LINKS);
    }

    fn checksum(&mut self) -> u64 {
        let tail = self.world.get::<Signal>(self.tails[self.chain]);
        tail.expect("it has one").0
    }
}
