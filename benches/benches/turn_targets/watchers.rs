//! What a round costs when few of many watchers wake, or none.

use pagemark_benches::harness::{Case, Report, Target, Workload};

#[cfg(feature = "peers")]
use super::polling::Polling;
use super::scene::{MILLION, Scene, Script, until_changed};

pub const WOKEN: usize = 100;
/// "The same time", with room for noise. Work for each sleeper would make it 1,000.
const SAME: f64 = 1.25;

pub fn report(report: &mut Report) {
    let asleep = |script| Scene::new(script).asleep(until_changed);
    let quiet = move |watchers| Box::new(Quiet(asleep(Script::new(watchers, false))));
    let case = Case::new("a round in which all sleep, 1M and 1,000 actors")
        .contender("large", move || quiet(MILLION))
        .contender("small", move || quiet(1_000))
        .target(Target::time_at_most(SAME, "large", "small"));
    report.time(&case);

    for (layout, shuffled) in [("shuffled", true), ("in order", false)] {
        let script = move || Script::new(MILLION, shuffled);
        let case = Case::new(format!("1M watchers, {WOKEN} woken, targets {layout}"))
            .contender("pagemark", move || Box::new(Waking(asleep(script()))));
        let case = if shuffled {
            case.target(Target::speed_at_least(100.0, "pagemark", "bevy_ecs poll"))
        } else {
            case
        };
        #[cfg(feature = "peers")]
        let case = case
            .contender("bevy_ecs poll", move || Box::new(Polling::each(script())))
            .contender("bevy_ecs map", move || Box::new(Polling::once(script())));
        report.time(&case);
    }
}

struct Quiet(Scene);

impl Workload for Quiet {
    fn run(&mut self) {
        assert_eq!(self.0.world.run_round(), 0);
    }

    /// Nobody has seen anything, and yet a write still wakes its watcher.
    fn checksum(&mut self) -> u64 {
        let seen = self.0.take_seen();
        self.0.wake(1);
        self.0.take_seen();
        seen
    }

    fn repeatable(&self) -> bool {
        true
    }
}

struct Waking(Scene);

impl Workload for Waking {
    fn run(&mut self) {
        self.0.wake(WOKEN);
    }

    fn checksum(&mut self) -> u64 {
        self.0.take_seen()
    }
}
