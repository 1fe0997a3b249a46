//! Takes saves apart and seals them again as the manual describes, to get bad contents past the checksum.

use std::{
    io::{Read, Write},
    sync::LazyLock,
};

use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use pagemark::{prelude::*, snapshot::Schema};
use pagemark_tests::heap::bytes_asked;
use xxhash_rust::xxh3::xxh3_64;

use crate::simulation::*;

pub fn save<S: Schema>(world: &World) -> Vec<u8> {
    let mut file = Vec::new();
    world.save::<S>(&mut file).unwrap();
    file
}

pub fn header(version: u64, length: u64, size: u64, checksum: u64) -> Vec<u8> {
    let mut header = b"\x89PGMRK\r\n".to_vec();
    header.extend(
        [version, length, size, checksum]
            .map(u64::to_le_bytes)
            .concat(),
    );
    header.extend(xxh3_64(&header).to_le_bytes());
    header
}

#[derive(Clone)]
pub struct Opened {
    pub contents: Vec<u8>,
    /// What the ids add to the size.
    pub for_ids: u64,
}

impl Opened {
    pub fn of(file: &[u8]) -> Self {
        let mut contents = Vec::new();
        (FrameDecoder::new(&file[48..]).read_to_end(&mut contents)).unwrap();
        let for_ids = u64::from_le_bytes(file[24..32].try_into().unwrap()) - contents.len() as u64;
        Self { contents, for_ids }
    }

    pub fn seal(&self) -> Vec<u8> {
        let mut frame = FrameEncoder::new(Vec::new());
        frame.write_all(&self.contents).unwrap();
        let (body, size) = (
            frame.finish().unwrap(),
            self.contents.len() as u64 + self.for_ids,
        );
        [header(2, body.len() as u64, size, xxh3_64(&body)), body].concat()
    }
}

/// The seed of the schedules of `busy_game`.
const SEED: u64 = 0;

/// A small game with something in every part of the file.
pub fn busy_game() -> Running {
    let mut game = Running::new(SEED);
    (0..40).for_each(|step| _ = game.step(step));
    game
}

/// Each four bytes of `edits` are a place, a kind of edit and a byte. The result must be refused, or
/// give a world that can be played, rewound and saved again. Returns whether it loaded.
pub fn load_edited(edits: &[u8]) -> bool {
    static ORIGINAL: LazyLock<Opened> = LazyLock::new(|| Opened::of(&busy_game().save()));
    let mut forged = ORIGINAL.clone();
    for &[low, high, kind, byte] in edits.as_chunks().0.iter().take(256) {
        let contents = &mut forged.contents;
        let at = usize::from(u16::from_le_bytes([low, high])) % contents.len();
        match kind % 8 {
            0 => contents.insert(at, byte),
            1 => _ = contents.remove(at),
            2 => forged.for_ids = 20 * u64::from(byte),
            3 | 4 => contents[at] = byte,
            _ => contents[at] ^= 1 << (byte % 4),
        }
    }
    let file = forged.seal();
    let load = |file: &[u8]| World::load::<Simulated>(file);
    let (outcome, bytes) = bytes_asked(|| load(&file));
    assert!(bytes < 2 << 20, "{bytes}");
    let Ok(mut world) = outcome else { return false };
    // The systems cannot run without it.
    world.init_resource::<Trace>();
    let mut game = Running::resumed(world, SEED);
    (0..4).for_each(|step| _ = game.step(step + file.len() as u64));
    load(&game.save()).unwrap();
    true
}
