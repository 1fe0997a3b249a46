//! Saves that are cut short, damaged, forged or of another kind, and readers and writers that fail.

use std::io::{self, ErrorKind, Read};

use pagemark::{
    prelude::*,
    snapshot::{DEFAULT_LIMIT, LoadError, SaveError},
};
use pagemark_tests::{for_each_seed, heap::bytes_asked};
use serde::{Deserialize, Serialize};

use crate::{forging::*, saves::*, scene::*};

/// A small one, with actors.
fn busy_world() -> World {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(5));
    world.add_actor(wander);
    for _ in 0..4 {
        edit(&mut world, &mut random, 12);
        world.run_round();
    }
    world
}

fn refusal(file: &[u8]) -> LoadError {
    World::load::<Game>(file).unwrap_err()
}

#[test]
fn every_flipped_bit_is_damage() {
    let mut file = save::<Game>(&busy_world());
    for bit in 0..file.len() * 8 {
        file[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(refusal(&file), LoadError::Damaged, "bit {bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(LoadError::Damaged.to_string().contains("damaged"));
}

#[test]
fn every_truncation_is_cut_short() {
    let file = save::<Game>(&busy_world());
    for end in 0..file.len() {
        let error = refusal(&file[..end]);
        assert!(matches!(error, LoadError::CutShort { length, .. } if length == end as u64));
        assert!(error.to_string().contains("cut short"));
    }
}

#[test]
fn nothing_is_parsed_of_a_long_file_that_is_damaged_at_its_end() {
    #[derive(Serialize)]
    struct Untouchable(u64);

    impl<'de> Deserialize<'de> for Untouchable {
        fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            panic!("it was parsed");
        }
    }

    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn_batch((0..30_000).map(|_| Holds(Untouchable(random.u64(..)))));
    let mut file = save::<Only<Untouchable>>(&world);
    assert!(file.len() > 200_000);
    *file.last_mut().unwrap() ^= 1;
    let outcome = World::load::<Only<Untouchable>>(&file[..]);
    assert_eq!(outcome.unwrap_err(), LoadError::Damaged);
}

#[test]
fn other_kinds_of_file_are_told_apart() {
    let world = busy_world();
    let snapshot = world.snapshot::<Game>().unwrap();
    let more = [
        serde_json::to_vec_pretty(&snapshot).unwrap(),
        rmp_serde::to_vec_named(&snapshot).unwrap(),
    ];
    for file in (Format::ALL.map(|it| it.save::<Game>(&world)).iter()).chain(&more) {
        assert_eq!(refusal(file), LoadError::FormatOne);
    }
    let png = [&b"\x89PNG\r\n\x1a\n"[..], &[7; 100]].concat();
    for file in [&b"x"[..], b"notes on pagemark", &png, &[0; 500]] {
        let error = refusal(file);
        assert!(matches!(error, LoadError::NotASnapshot { .. }), "{error}");
        assert!(error.to_string().contains("another kind"));
    }
    for format in Format::ALL {
        let error = format.load::<Game>(&save::<Game>(&world)).unwrap_err();
        assert!(matches!(error, LoadError::NotASnapshot { .. }), "{error}");
    }
    let later = refusal(&header(3, 0, 0, 0));
    assert!(matches!(later, LoadError::Newer { version: 3, .. }));
}

#[test]
fn format_one_is_known_by_its_word_and_its_version() {
    let cbor = b"\x88\x68pagemark\x01\xa4";
    let big_endian = b"\0\0\0\0\0\0\0\x08pagemark\0\0\0\x01";
    let (ron, yaml) = (b"(\"pagemark\", 1, (", b"- pagemark\n- 1\n");
    for file in [&cbor[..], big_endian, ron, yaml] {
        assert_eq!(refusal(file), LoadError::FormatOne, "{file:?}");
    }
    for text in [
        "# pagemark\n\nAn entity component system for Rust",
        "# pagemark\n",
        "# pagemark 0.2",
        "[pagemark]\nvolume = 1",
        r#"{"slot":["pagemark",1,{"#,
    ] {
        let error = refusal(text.as_bytes());
        assert!(matches!(error, LoadError::NotASnapshot { .. }), "{text}");
    }
}

#[test]
fn a_save_that_does_not_fit_names_the_fix_and_is_read_to_its_end() {
    let mut world = World::new();
    world.spawn(Holds(-1_i8));
    let stream = save::<Only<i8>>(&world).repeat(3);
    let mut rest = &stream[..];
    let unknown = World::load::<Game>(&mut rest).unwrap_err();
    assert!(matches!(unknown, LoadError::UnknownType { .. }));
    let unreadable = World::load::<Only<u8>>(&mut rest).unwrap_err();
    assert!(matches!(unreadable, LoadError::Unreadable { .. }));
    for error in [unknown, unreadable] {
        assert!(error.to_string().contains("`component_from`"), "{error}");
    }
    assert!(World::load::<Only<i8>>(&mut rest).is_ok() && rest.is_empty());
}

#[test]
fn the_limit_is_exact_and_can_be_raised() {
    let mut world = World::new();
    world.spawn_batch((0..10_000).map(|_| Flag));
    let file = save::<Game>(&world);
    let load = |limit| World::load_with_limit::<Game>(&file[..], limit);
    let (outcome, bytes) = bytes_asked(|| load(100_000));
    let Err(LoadError::TooLarge { size, .. }) = outcome else {
        panic!("ids count towards the size");
    };
    assert!(
        file.len() < 2_000 && bytes < 10_000,
        "{} {bytes}",
        file.len()
    );
    assert!(load(size).is_ok() && load(size - 1).is_err());

    let over = refusal(&header(2, 100, DEFAULT_LIMIT + 1, 0));
    assert!(over.to_string().contains("load_with_limit"), "{over}");
}

#[test]
fn a_header_that_lies_allocates_nothing() {
    let endless = |header: Vec<u8>| World::load::<Game>(header.chain(io::repeat(0))).unwrap_err();
    let (errors, bytes) = bytes_asked(|| {
        [
            refusal(&header(2, DEFAULT_LIMIT, DEFAULT_LIMIT, 0)),
            endless(header(2, u64::MAX, 100, 0)),
            endless(header(2, u64::MAX, u64::MAX, 0)),
        ]
    });
    use LoadError::{Corrupt, CutShort, TooLarge};
    assert!(matches!(
        errors,
        [CutShort { .. }, Corrupt { .. }, TooLarge { .. }]
    ));
    assert!(bytes < 100_000, "{bytes}");

    // The frame expands to far more than the size that was checked against the limit.
    let mut bomb = Opened::of(&with_resource(&[0xdd, 0xff, 0xff, 0xff, 0xff]));
    bomb.contents.resize(1 << 20, 0);
    let body = &bomb.seal()[48..];
    let checksum = xxhash_rust::xxh3::xxh3_64(body);
    let file = [&header(2, body.len() as u64, 10_000, checksum), body].concat();
    assert!(World::load::<Only<Vec<u8>>>(&file[..]).is_err());
}

/// A sealed save whose one resource is these bytes of MessagePack.
fn with_resource(value: &[u8]) -> Vec<u8> {
    let mut world = World::new();
    world.insert_resource(Holds(String::from("@@@")));
    let mut opened = Opened::of(&save::<Only<String>>(&world));
    let at = (opened.contents.windows(4).position(|it| it == b"\xa3@@@")).unwrap();
    opened.contents.splice(at..at + 4, value.iter().copied());
    opened.seal()
}

fn assert_resource_refused<T: Plain>(value: &[u8], cause: &str) {
    let file = with_resource(value);
    let (outcome, bytes) = bytes_asked(|| World::load::<Only<T>>(&file[..]));
    let message = outcome.unwrap_err().to_string();
    assert!(
        message.contains("\"held\"") && message.contains(cause),
        "{message}"
    );
    assert!(bytes < 16 << 20, "{bytes}");
}

#[test]
fn huge_claimed_lengths_allocate_little() {
    let claim = |mark| [mark, 0xff, 0xff, 0xff, 0xff];
    assert_resource_refused::<Vec<u64>>(&claim(0xdd), "");
    assert_resource_refused::<Vec<u8>>(&claim(0xc6), "");
    assert_resource_refused::<String>(&claim(0xdb), "");
    assert_resource_refused::<std::collections::HashMap<u64, u64>>(&claim(0xdf), "");
    assert_resource_refused::<Tree>(&claim(0xdd).repeat(1_000), "deeper");
}

#[derive(Serialize, Deserialize)]
struct Tree(Vec<Tree>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Chain {
    End,
    Next(Box<Chain>),
    Link { next: Box<Chain> },
}

#[test]
fn deep_nesting_is_an_error_and_no_overflow() {
    /// It takes no byte to go down a level.
    #[derive(Serialize, Deserialize)]
    struct Bottomless(Option<Box<Bottomless>>);

    assert_resource_refused::<Tree>(&[0x91; 100_000], "deeper");
    assert_resource_refused::<Chain>(&b"\x81\xa4Next".repeat(50_000), "deeper");
    assert_resource_refused::<serde_json::Value>(&b"\x81\xa1k".repeat(50_000), "deeper");
    assert_resource_refused::<Bottomless>(&[1], "deeper");
}

#[test]
fn the_deepest_value_that_saves_also_loads() {
    type Link = fn(Box<Chain>) -> Chain;
    let links: [(usize, Link); 2] = [(255, Chain::Next), (127, |next| Chain::Link { next })];
    for (most, link) in links {
        let chain = |length| (0..length).fold(Chain::End, |chain, _| link(Box::new(chain)));
        assert_comes_back(|| chain(most));
        assert!(save_refusal(chain(most + 1)).contains("deeper than 256"));
    }
}

#[test]
fn forged_contents_are_refused_or_whole() {
    assert!(load_edited(&[]));
    for_each_seed(2, |mut random| {
        let mut edited = |_| {
            let mut edits = vec![0; 4 * random.usize(1..3)];
            random.fill(&mut edits);
            load_edited(&edits)
        };
        let loaded = (0..100).filter(|&it| edited(it)).count();
        assert!(loaded != 0 && loaded != 100, "{loaded}");
    });
}

/// Gives a byte at a time, is interrupted before each, and fails at its end.
struct Flaky<'a>(&'a [u8], bool);

impl Read for Flaky<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 ^= true;
        match self {
            Self(_, true) => Err(ErrorKind::Interrupted.into()),
            Self([], _) => Err(ErrorKind::ConnectionReset.into()),
            Self(bytes, _) => bytes.read(&mut buffer[..1]),
        }
    }
}

#[test]
fn a_failure_of_the_reader_or_writer_keeps_its_kind() {
    let world = busy_world();
    let file = save::<Game>(&world);
    assert!(World::load::<Game>(Flaky(&file, false)).is_ok());
    for end in [0, 20, file.len() - 1] {
        let error = World::load::<Game>(Flaky(&file[..end], false)).unwrap_err();
        assert!(matches!(error, LoadError::Io { kind, .. } if kind == ErrorKind::ConnectionReset));
        // A buffered writer fails only when it is flushed.
        let outcome = world.save::<Game>(io::BufWriter::new(&mut vec![0; end][..]));
        assert!(matches!(outcome, Err(SaveError::Io { kind, .. }) if kind == ErrorKind::WriteZero));
    }
}
