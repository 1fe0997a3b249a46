//! Moves the client's own player at once, and corrects it when the server disagrees.
//!
//! The replicated world must not be rewound, so the player is predicted in a second one, which has
//! a checkpoint after each input. A game draws its own player from here, and all else from there.

use std::collections::VecDeque;

use pagemark::all::*;
use serde::{Deserialize, Serialize};

use crate::game::{DueInputs, Input, InputMessage, PlayerState, move_players};

/// The player waits when it is so many inputs ahead of the server. This bounds the history, the
/// length of a replay, and the size of an `InputMessage`.
const MAX_UNCONFIRMED: usize = 120;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Corrections {
    pub count: u32,
    pub inputs_replayed: usize,
}

pub struct Prediction {
    world: World,
    schedule: Schedule,
    player: Entity,
    /// The world after the last input that the server is known to have applied.
    confirmed: Checkpoint,
    inputs_confirmed: u32,
    /// The inputs since, each with the world after it.
    unconfirmed: VecDeque<(Input, Checkpoint)>,
    pub corrections: Corrections,
}

impl Prediction {
    pub fn new(start: PlayerState) -> Self {
        let mut schedule = Schedule::rewindable();
        schedule.add_systems(move_players);
        let mut world = World::new();
        Self {
            player: world.spawn((start, DueInputs::default())).id(),
            confirmed: world.checkpoint(),
            inputs_confirmed: start.player.inputs_applied,
            unconfirmed: VecDeque::new(),
            corrections: Corrections::default(),
            world,
            schedule,
        }
    }

    pub fn state(&self) -> PlayerState {
        PlayerState::of(&self.world, self.player).expect("the player is never despawned")
    }

    pub fn has_room(&self) -> bool {
        self.unconfirmed.len() < MAX_UNCONFIRMED
    }

    /// Moves the player by one input.
    pub fn advance(&mut self, input: Input) {
        self.world
            .entity_mut(self.player)
            .insert(DueInputs(vec![input]));
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
        self.unconfirmed.push_back((input, self.world.checkpoint()));
    }

    pub fn unconfirmed_inputs(&self) -> InputMessage {
        InputMessage {
            first: self.inputs_confirmed,
            inputs: self.unconfirmed.iter().map(|&(input, _)| input).collect(),
        }
    }

    /// Compares the server's player with the one that was predicted after the same input. If they
    /// differ, goes back there, takes the server's, and plays the later inputs again.
    pub fn reconcile(&mut self, server: PlayerState) -> Result<(), HistoryError> {
        while self.inputs_confirmed < server.player.inputs_applied
            && let Some((_, after)) = self.unconfirmed.pop_front()
        {
            self.confirmed = after;
            self.inputs_confirmed += 1;
        }
        self.world.forget_before(self.confirmed)?;
        if self.had_predicted(server)? {
            return Ok(());
        }

        self.world.rewind(self.confirmed)?;
        self.world.entity_mut(self.player).insert(server);
        self.confirmed = self.world.checkpoint();
        for (input, _) in std::mem::take(&mut self.unconfirmed) {
            self.advance(input);
        }
        self.corrections.count += 1;
        self.corrections.inputs_replayed += self.unconfirmed.len();
        Ok(())
    }

    fn had_predicted(&self, server: PlayerState) -> Result<bool, HistoryError> {
        let past = self.world.past(self.confirmed)?;
        Ok(past.get(self.player).as_deref() == Some(&server.position)
            && past.get(self.player).as_deref() == Some(&server.velocity))
    }
}
