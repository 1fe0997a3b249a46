//! How long each step of the server's ticks took.

use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Timings {
    /// Each step's name, and its time in each tick.
    steps: Vec<(&'static str, Vec<Duration>)>,
}

impl Timings {
    /// Call it once a tick for each `name`.
    pub fn time<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        let time = start.elapsed();
        match self.steps.iter_mut().find(|(known, _)| *known == name) {
            Some((_, times)) => times.push(time),
            None => self.steps.push((name, vec![time])),
        }
        result
    }

    pub fn ticks(&self) -> usize {
        self.steps.first().map_or(0, |(_, times)| times.len())
    }

    pub fn print(&self) {
        let title = format!("{} server ticks", self.ticks());
        println!("{title:<20}{:>10}{:>10}{:>10}", "median", "99%", "worst");
        for (name, times) in &self.steps {
            print_row(name, times.clone());
        }
        let whole_tick = |tick| {
            self.steps
                .iter()
                .map(|(_, times)| -> Duration { times[tick] })
                .sum()
        };
        print_row("in all", (0..self.ticks()).map(whole_tick).collect());
    }
}

fn print_row(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, high, worst] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!("{name:<20}{median:>10.1?}{high:>10.1?}{worst:>10.1?}");
}
