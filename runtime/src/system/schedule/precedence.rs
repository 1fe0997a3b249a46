//! What a step is ordered after, in room that grows with the schedule and not with its square.

/// Something that a step can wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Milestone {
    /// The end of the step with this index.
    Step(usize),
    /// The end of all members of this one of the [`Joins`].
    Join(usize),
}

/// The systems that a step is directly ordered after.
#[derive(Clone, Copy, Default)]
pub(super) struct After {
    #[cfg_attr(
        not(feature = "rayon"),
        expect(dead_code, reason = "only threads need it")
    )]
    pub all: Option<Milestone>,
    /// The highest index of one that has commands.
    pub last_with_commands: Option<usize>,
}

/// Groups of milestones. Ordering one set after another takes one join, and no link for each pair.
#[derive(Default)]
pub(super) struct Joins(Vec<Join>);

struct Join {
    #[cfg_attr(
        not(feature = "rayon"),
        expect(dead_code, reason = "only threads need it")
    )]
    members: Vec<Milestone>,
    /// The highest index of a step in it, at any depth.
    last_step: usize,
}

impl Joins {
    /// A milestone that is reached when all of `members` are, unless there are none.
    pub fn all_of(&mut self, mut members: Vec<Milestone>) -> Option<Milestone> {
        members.dedup();
        if let [only] = members[..] {
            return Some(only);
        }
        let last_step = members.iter().map(|&it| self.last_step(it)).max()?;
        self.0.push(Join { members, last_step });
        Some(Milestone::Join(self.0.len() - 1))
    }

    pub fn last_step(&self, milestone: Milestone) -> usize {
        match milestone {
            Milestone::Step(index) => index,
            Milestone::Join(join) => self.0[join].last_step,
        }
    }

    #[cfg(feature = "rayon")]
    pub fn members(&self, join: usize) -> &[Milestone] {
        &self.0[join].members
    }
}
