//! One machine's world and adapter, and the run without a network that it must equal.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::rollback::ggrs::{self, Frame, GgrsRequest};
use pagemark::rollback::{Rollback, RollbackError};

use crate::game::{Clock, Game, Runs};

pub struct Config;

impl ggrs::Config for Config {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = ();
    type Address = usize;
}

/// What each player presses at each frame.
#[derive(Clone, Copy)]
pub struct Script {
    pub players: usize,
    pub seed: u64,
}

impl Script {
    pub fn input(self, player: usize, frame: Frame) -> u8 {
        let held = frame as u64 / 2;
        Rng::with_seed(self.seed ^ (held * 4 + player as u64)).u8(..)
    }

    pub fn inputs(self, frame: Frame) -> impl Iterator<Item = u8> {
        (0..self.players).map(move |player| self.input(player, frame))
    }

    /// The checksum before each frame and the state after it, from a world with no checkpoint. Inputs
    /// take effect `delay` frames late.
    pub fn reference(self, frames: Frame, delay: Frame) -> Vec<(u64, String)> {
        let (mut world, mut checksums) = (Game::world(self.players), Game::checksums());
        let mut game = Game::lagging(&mut world);
        let play = |frame| {
            let checksum = checksums.checksum(&world);
            match frame - delay {
                ..0 => game.advance(&mut world, vec![0; self.players]),
                pressed => game.advance(&mut world, self.inputs(pressed)),
            }
            (checksum, Game::save(&world))
        };
        (0..frames).map(play).collect()
    }
}

pub struct Player {
    pub world: World,
    pub game: Game,
    pub rollback: Rollback,
    /// The state after the latest run of each frame.
    pub states: Vec<String>,
}

impl Player {
    pub fn new(players: usize, window: usize) -> Self {
        let mut world = Game::world(players);
        Self {
            game: Game::lagging(&mut world),
            world,
            rollback: Rollback::new(window, Game::checksums()),
            states: Vec::new(),
        }
    }

    pub fn serve(&mut self, requests: Vec<GgrsRequest<Config>>) -> Result<(), RollbackError> {
        (self.rollback).handle(&mut self.world, requests, |world, step| {
            self.states.truncate(world.resource::<Clock>().0);
            self.game
                .advance(world, step.inputs.iter().map(|input| input.0));
            self.states.push(Game::save(world));
        })
    }

    pub fn replayed(&self) -> usize {
        self.world.resource::<Runs>().0 - self.states.len()
    }

    /// Returns how many frames had a checksum to compare.
    #[track_caller]
    pub fn assert_equals(&self, reference: &[(u64, String)]) -> usize {
        let mut saved = 0;
        for ((checksum, state), frame) in reference.iter().zip(0..) {
            assert_eq!(&self.states[frame as usize], state, "after frame {frame}");
            if let Some(ours) = self.rollback.checksum(frame) {
                assert_eq!(ours, *checksum, "before frame {frame}");
                saved += 1;
            }
        }
        saved
    }
}
