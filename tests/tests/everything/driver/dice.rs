//! Turns bytes into choices.

use fastrand::Rng;

/// How many bytes one step of a run takes.
pub const STEP: usize = 16;

/// The choices of one step. Each of the first takes one byte, so a fuzzer that alters a byte alters
/// one choice, and leaves the other steps alone.
#[derive(Clone, Debug)]
pub struct Dice {
    bytes: std::array::IntoIter<u8, STEP>,
    /// Makes the choices for which there are no bytes.
    rest: Rng,
}

impl Dice {
    pub fn new(bytes: [u8; STEP]) -> Self {
        let all = u128::from_le_bytes(bytes);
        Self {
            bytes: bytes.into_iter(),
            rest: Rng::with_seed(all as u64 ^ (all >> 64) as u64),
        }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        match self.bytes.next() {
            Some(byte) if bound <= 256 => usize::from(byte) * bound / 256,
            _ => self.rest.u32(..bound as u32) as usize,
        }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn word(&mut self) -> u64 {
        self.rest.u64(..)
    }
}
