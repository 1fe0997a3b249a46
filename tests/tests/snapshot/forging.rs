//! Takes saves apart and seals them again as the manual describes, to get bad contents past the checksum.

use std::{
    io::{Read, Write},
    sync::LazyLock,
};

use fastrand::Rng;
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use pagemark::{prelude::*, snapshot::Schema};
use pagemark_tests::heap::bytes_asked;
use xxhash_rust::xxh3::xxh3_64;

use crate::scene::*;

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

/// A small world with something in every part of the file.
pub fn busy_world() -> World {
    let (mut world, mut random) = (World::new(), Rng::with_seed(5));
    world.add_actor(wander);
    for _ in 0..4 {
        edit(&mut world, &mut random, 12);
        world.run_round();
    }
    world.insert_resource(Score(1));
    world
}

/// Each four bytes of `edits` are a place, a kind of edit and a byte. The result must be refused, or
/// give a world that can be played, rewound and saved again. Returns whether it loaded.
pub fn load_edited(edits: &[u8]) -> bool {
    static ORIGINAL: LazyLock<Opened> = LazyLock::new(|| Opened::of(&save::<Game>(&busy_world())));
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
    let (outcome, bytes) = bytes_asked(|| World::load::<Game>(&file[..]));
    assert!(bytes < 1 << 20, "{bytes}");
    let Ok(mut world) = outcome else { return false };
    let saved = save::<Game>(&world);
    let copy = World::load::<Game>(&saved[..]).unwrap();
    assert_eq!(save::<Game>(&copy), saved);

    world.resume_simulation();
    world.add_actor(wander);
    let (start, mut random) = (world.checkpoint(), Rng::with_seed(file.len() as u64));
    for _ in 0..3 {
        world.run_round();
        edit(&mut world, &mut random, 7);
    }
    let played = World::load::<Game>(&save::<Game>(&world)[..]).unwrap();
    assert_eq!(describe(&played), describe(&world));
    world.rewind(start).unwrap();
    let ids = |world: &World| Vec::from_iter(world.query::<Entity>().iter(world));
    assert_eq!(ids(&world), ids(&copy));
    true
}
