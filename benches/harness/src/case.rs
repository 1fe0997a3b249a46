//! What is to be measured.

use super::Target;

/// The name of the contender that does the work on plain arrays.
pub const FLOOR: &str = "floor";

/// One contender's way to do a piece of work. A sample is `prepare`, `run`, then `checksum`.
pub trait Workload {
    /// Sets up the next sample, untimed.
    fn prepare(&mut self) {}

    /// Does the timed work.
    fn run(&mut self);

    /// Digests what `run` did, untimed. Contenders must agree on it after every sample.
    fn checksum(&mut self) -> u64;

    /// Whether `run` can be repeated without `prepare`, for the same cost and checksum. Such work
    /// is timed in batches, which is the only way to time what takes less than a microsecond.
    fn repeatable(&self) -> bool {
        false
    }

    /// How many runs one sample takes, for short work whose checksum depends on that number.
    fn runs_per_sample(&self) -> u64 {
        1
    }

    /// The heap bytes that serve the benchmark alone, and are not the contender's.
    fn scaffold_bytes(&self) -> usize {
        0
    }
}

pub(super) struct Contender {
    pub name: &'static str,
    pub build: Box<dyn Fn() -> Box<dyn Workload>>,
}

/// A piece of work, those who do it, and what is asked of them.
pub struct Case {
    pub(super) name: String,
    pub(super) contenders: Vec<Contender>,
    pub(super) targets: Vec<Target>,
}

impl Case {
    /// Starts a case that has no contenders.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            contenders: Vec::new(),
            targets: Vec::new(),
        }
    }

    /// Adds a contender, which is built only if the case is run.
    #[must_use]
    pub fn contender(
        mut self,
        name: &'static str,
        build: impl Fn() -> Box<dyn Workload> + 'static,
    ) -> Self {
        let build = Box::new(build);
        self.contenders.push(Contender { name, build });
        self
    }

    /// Adds a target, which gets a line of its own in the report.
    #[must_use]
    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Asks `subject` to be `factor` times as fast as `baseline`. Two more lines say whether the
    /// [`FLOOR`] is, and whether `subject` is near the floor, which is the aim where it is not.
    #[must_use]
    pub fn speed_beside_floor(
        self,
        factor: f64,
        subject: &'static str,
        baseline: &'static str,
    ) -> Self {
        self.target(Target::speed_at_least(factor, subject, baseline))
            .target(Target::speed_at_least(factor, FLOOR, baseline))
            .near_floor(subject)
    }

    /// Asks `subject` to take at most 1.3 times as long as the [`FLOOR`].
    #[must_use]
    pub fn near_floor(self, subject: &'static str) -> Self {
        self.target(Target::time_at_most(1.3, subject, FLOOR))
    }
}
