//! Readers and writers that fail, which is no fault of the file or of a type.

use std::io::{self, Read};

use pagemark::prelude::*;
use pagemark::snapshot::{LoadError, Schema};

use crate::scene::*;

fn world() -> World {
    let mut world = World::new();
    let leader = world.spawn(Place(1, 2)).id();
    world.spawn((Place(3, 4), Follows(leader)));
    world.insert_resource(Score(5));
    world
}

#[test]
fn a_full_writer_gives_the_formats_own_error() {
    let world = world();
    let snapshot = world.snapshot::<Game>().unwrap();
    let short_buffers = |format: Format| (0..format.save::<Game>(&world).len()).map(|n| vec![0; n]);
    for mut buffer in short_buffers(Format::Json) {
        let error = serde_json::to_writer(&mut buffer[..], &snapshot).unwrap_err();
        assert_eq!(error.io_error_kind(), Some(io::ErrorKind::WriteZero));
    }
    for mut buffer in short_buffers(Format::Bincode) {
        let error = bincode::serialize_into(&mut buffer[..], &snapshot).unwrap_err();
        assert!(matches!(*error, bincode::ErrorKind::Io(_)), "{error}");
    }
    for mut buffer in short_buffers(Format::Postcard) {
        let error = postcard::to_slice(&snapshot, &mut buffer).unwrap_err();
        assert_eq!(error, postcard::Error::SerializeBufferFull);
    }
}

#[test]
fn a_failed_read_is_not_called_damage() {
    struct Unplugged;

    impl Read for Unplugged {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::from_raw_os_error(5))
        }
    }

    let cause = Unplugged.read(&mut []).unwrap_err().to_string();
    for format in [Format::Json, Format::Bincode] {
        let file = format.save::<Game>(&world());
        for length in 0..file.len() {
            let reader = file[..length].chain(Unplugged);
            let options = bincode::Options::with_fixint_encoding(bincode::options());
            let outcome = match format {
                Format::Json => Game::load(&mut serde_json::Deserializer::from_reader(reader)),
                _ => Game::load(&mut bincode::Deserializer::with_reader(reader, options)),
            };
            let error = outcome.unwrap_err();
            assert!(matches!(error, LoadError::Unreadable { .. }), "{error}");
            let message = error.to_string();
            assert!(message.contains(&cause), "{message}");
            assert!(!message.contains("damaged"), "{message}");
        }
    }
}

#[test]
fn a_readers_own_error_is_found_through_the_formats_source() {
    struct TimedOut;

    impl Read for TimedOut {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }

    let error = Game::load(&mut rmp_serde::Deserializer::new(TimedOut)).unwrap_err();
    assert!(matches!(error, LoadError::Unreadable { .. }), "{error}");
    let error = Game::load(&mut rmp_serde::Deserializer::new(io::empty())).unwrap_err();
    assert!(matches!(error, LoadError::NotASnapshot { .. }), "{error}");
}

#[test]
fn input_that_quotes_an_io_error_is_not_a_failed_read() {
    let log = br#""the disk failed (os error 5)""#;
    let error = Format::Json.load::<Game>(log).unwrap_err();
    assert!(matches!(error, LoadError::NotASnapshot { .. }), "{error}");
}
