//! Takes checkpoints, rewinds, forgets and skips ticks at random.

use fastrand::Rng;
use pagemark::{__private, prelude::*};

/// The live checkpoints, each with what the test knew then.
pub struct Travel<S>(Vec<(Checkpoint, S)>);

impl<S: Clone> Travel<S> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn checkpoint(&mut self, world: &mut World, known: &S) {
        self.0.push((world.checkpoint(), known.clone()));
    }

    /// Perhaps does something that must change no answer.
    pub fn wander(&mut self, rng: &mut Rng, world: &mut World, known: &S) {
        match rng.u8(..80) {
            0..16 => self.checkpoint(world, known),
            16..18 if !self.0.is_empty() => {
                self.0.drain(..rng.usize(..self.0.len()));
                world.forget_before(self.0[0].0).unwrap();
            }
            18 => {
                self.0.clear();
                world.forget_all();
            }
            19..22 => {
                let to_the_edge = __private::stamps_left(world).saturating_sub(rng.u64(..12));
                __private::skip_ticks(world, to_the_edge);
            }
            22 => __private::skip_ticks(world, 1 << 40),
            _ => {}
        }
    }

    /// Goes back to any checkpoint, most often a late one.
    pub fn rewind(&mut self, rng: &mut Rng, world: &mut World) -> Option<S> {
        let count = self.0.len();
        let place = rng.choice(0..count)?.max(rng.usize(..count));
        self.0.truncate(place + 1);
        let (checkpoint, known) = &self.0[place];
        world.rewind(*checkpoint).unwrap();
        Some(known.clone())
    }
}
