//! Events in the present against a plain heap, and repairs against the whole run.

use pagemark::timeline::Timeline;
use pagemark_benches::harness::{Case, Limit, Report, Target, Workload};

use super::market::{self, END, Gift, Heap, TRADERS, TURNS};

/// A gift to this many traders reaches about a hundred.
const FEW: u32 = 4;

pub fn report(report: &mut Report) {
    let present = Case::new("400,000 events in the present")
        .contender("heap", || Box::new(Plain(Heap::new())))
        .contender("whole run", || Box::new(Market::new(0, false)));
    report.time(&present);

    let late = |name, gift| {
        Case::new(name)
            .contender("whole run", move || Box::new(Market::new(gift, false)))
            .contender("repair", move || Box::new(Market::new(gift, true)))
    };
    let few = late("a late event that reaches a few", FEW);
    report.time(&few.target(Target::speed_at_least(20.0, "repair", "whole run")));
    let all = late("a late event that reaches everything", TRADERS);
    report.time(&all.target(Target::time_at_most(10.0, "repair", "whole run")));

    let repair = || {
        let mut market = Market::new(FEW, true);
        market.prepare();
        let before: Vec<u64> = market::wealth(&market.timeline).collect();
        market.run();
        let after = market::wealth(&market.timeline).zip(before);
        (
            after.filter(|(a, b)| a != b).count() as f64,
            market.ran as f64,
        )
    };
    report.figure("a few: entities reached", Limit::AtLeast(80.0), || {
        repair().0
    });
    report.figure("a few: % of events re-run", Limit::AtMost(1.0), || {
        100.0 * repair().1 / (f64::from(TRADERS) * TURNS as f64)
    });
}

fn digest(wealth: impl Iterator<Item = u64>) -> u64 {
    wealth.fold(0, |sum, wealth| sum.rotate_left(5) ^ wealth)
}

struct Plain(Heap);

impl Workload for Plain {
    fn prepare(&mut self) {
        self.0 = Heap::new();
    }

    fn run(&mut self) {
        self.0.run_until(END);
    }

    fn checksum(&mut self) -> u64 {
        digest(self.0.wealth.iter().copied())
    }
}

/// Each sample has a new timeline, which forgets nothing and has recovered nothing.
struct Market {
    timeline: Timeline,
    gift: u32,
    late: bool,
    ran: usize,
}

impl Market {
    fn new(gift: u32, late: bool) -> Self {
        Self {
            timeline: market::timeline(),
            gift,
            late,
            ran: 0,
        }
    }
}

impl Workload for Market {
    fn prepare(&mut self) {
        self.timeline = market::timeline();
        if self.late {
            self.timeline.run_until(END).expect("no event fails");
        }
    }

    fn run(&mut self) {
        (self.timeline.insert(0, 0, Gift(self.gift))).expect("the key is free");
        self.ran = self.timeline.run_until(END).expect("no event fails");
    }

    fn checksum(&mut self) -> u64 {
        digest(market::wealth(&self.timeline))
    }
}
