//! What a run uses, and which step comes next.

use super::{
    Setup,
    dice::Dice,
    edit::ROLES,
    game::{Input, SCHEDULES, SIMULATION},
};
use crate::values::{KINDS, LOOSE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Input(Input),
    Checkpoint,
    Rewind,
    Seek,
    ForgetBefore,
    ForgetAll,
    /// To just before the stamps run out, or far beyond.
    SkipTicks,
    Shrink,
    CheckPresent,
    CheckPast,
    CheckIndex,
    CheckSums,
}

/// A run leaves out some features and types, since merely using one changes the paths that edits take.
#[derive(Debug)]
pub struct Plan {
    pub exact: bool,
    pub kinds: Vec<usize>,
    /// Whether writes are few and far apart, so that summaries have clean pages to skip.
    pub scattered: bool,
    /// Whether it has relationships, hooks, observers and disabled entities.
    pub social: bool,
    /// Whether the world, and not its twin, gets transient components.
    pub transients: bool,
    pub setup: Setup,
    history: bool,
    schedules: bool,
    turns: bool,
    /// Of ten calls that give turns, how many give only one.
    single_steps: usize,
    indexes: bool,
    checksums: bool,
    snapshots: bool,
}

impl Plan {
    pub fn new(mut dice: Dice, setup: Setup) -> Self {
        let [history, schedules, turns, indexes, checksums, snapshots] =
            [8, 4, 4, 3, 2, 2].map(|odds| !dice.one_in(odds) || setup.idle_ticks != 0);
        let (exact, single_steps) = (!dice.one_in(3), dice.pick(&[0, 7, 10]));
        let (kept, rarity) = (dice.below(LOOSE), dice.pick(&[1, 2, 5]));
        Self {
            exact,
            scattered: setup.crowd > 1_000 && dice.one_in(2),
            kinds: Vec::from_iter((0..KINDS).filter(|&kind| kind == kept || dice.one_in(rarity))),
            social: !dice.one_in(3) || setup.idle_ticks != 0,
            transients: dice.one_in(2) || setup.idle_ticks != 0,
            setup,
            history,
            schedules,
            turns,
            single_steps,
            indexes,
            checksums,
            snapshots,
        }
    }

    /// `actors` and `others` count the entities, and `added` tells the roles that have a system.
    pub fn step(
        &self,
        dice: &mut Dice,
        actors: usize,
        others: usize,
        added: [bool; ROLES],
    ) -> Step {
        let input = match dice.below(256) {
            _ if others < self.setup.crowd / 8 => Input::SpawnBatch(self.setup.crowd),
            _ if actors < 5 => Input::Spawn,
            0..30 if self.history => return Step::Checkpoint,
            30..44 if self.history => return Step::Rewind,
            44..48 if self.history => return Step::ForgetBefore,
            48 if self.history => return Step::ForgetAll,
            49..56 if self.history => return Step::CheckPast,
            56..62 => return Step::SkipTicks,
            62..72 => return Step::CheckPresent,
            72..92 if self.indexes => return Step::CheckIndex,
            92..98 if self.checksums => return Step::CheckSums,
            98..101 if self.snapshots => Input::Reload,
            101..121 if self.schedules => Input::Run(SIMULATION),
            121..131 if self.schedules => Input::Run(1),
            131..135 if self.schedules => Input::Run(2),
            135..138 if self.schedules => Input::Initialize(dice.below(SCHEDULES)),
            138..144 if self.schedules => Input::Message,
            144..146 if self.schedules => Input::ClearMessages,
            146..196 if self.turns => match dice.below(ROLES) {
                role if !added[role] && dice.one_in(2) => Input::AddActor(role),
                _ if dice.below(10) < self.single_steps => Input::Step,
                _ => Input::Round,
            },
            196..212 => Input::ClearTrackers,
            212..214 => Input::ReplaceResource,
            214..217 => Input::Take,
            217..225 if self.scattered => Input::Edit,
            217..220 => Input::Reshape,
            220..222 => Input::DespawnBatch,
            222..225 if others < 2 * self.setup.crowd => {
                Input::SpawnBatch(dice.below(self.setup.crowd + 1))
            }
            225..228 if !self.scattered => return Step::Shrink,
            228..244 if self.history => return Step::Seek,
            _ => Input::Edit,
        };
        Step::Input(input)
    }
}
