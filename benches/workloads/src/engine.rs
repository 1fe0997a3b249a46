//! A contender, with its type erased.

use pagemark_harness::Workload;

use crate::{Ecs, Op, Size, Work, drivers};

/// A crate, with one choice of component attributes.
#[derive(Clone, Copy)]
pub struct Engine {
    /// Its heading in a table.
    pub name: &'static str,
    /// Sets up a piece of work that it [can do](Self::can_do).
    pub build: fn(Work, Size) -> Box<dyn Workload>,
    has: fn(Op) -> bool,
}

impl Engine {
    /// Enters `E` under `name`.
    pub const fn of<E: Ecs>(name: &'static str) -> Self {
        Self {
            name,
            build: drivers::build::<E>,
            has: |op| E::new().job(op).is_some(),
        }
    }

    /// Gives it another heading.
    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Whether it takes part in `work`.
    pub fn can_do(&self, work: Work) -> bool {
        (self.has)(work.needs())
    }
}
