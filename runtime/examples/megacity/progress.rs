//! Progress on standard error, which leaves standard output to the results.

use std::io::{IsTerminal, stderr};

pub struct Progress {
    label: String,
    total: usize,
    done: usize,
}

impl Progress {
    pub fn start(label: String, total: usize) -> Self {
        eprint!("{label}");
        Self {
            label,
            total,
            done: 0,
        }
    }

    pub fn advance(&mut self, steps: usize) {
        let before = self.percent();
        self.done += steps;
        // A log file cannot redraw a line.
        if self.percent() > before && stderr().is_terminal() {
            eprint!("\r{} {}%", self.label, self.percent());
        }
    }

    fn percent(&self) -> u64 {
        self.done as u64 * 100 / self.total as u64
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        eprintln!();
    }
}
