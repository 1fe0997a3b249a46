//! Reads a world, and checks it on the way.

use std::{cell::Cell, error::Error, fmt, io, iter, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, SeqAccess, Visitor},
};

use super::{
    LoadError, Schema,
    assemble::Assembly,
    catalog::Catalog,
    format::{MAGIC, PARTS, Section, VERSION},
    values::SectionReader,
};
use crate::world::World;

/// A world that was deserialised with the schema `S`.
///
/// This reports a [`LoadError`] as the format's own error, and some formats drop the message.
/// [`Schema::load`] always keeps it.
pub struct Loaded<S> {
    world: World,
    schema: PhantomData<fn() -> S>,
}

impl<S> Loaded<S> {
    /// The world.
    #[must_use]
    pub fn into_world(self) -> World {
        self.world
    }
}

impl<S> fmt::Debug for Loaded<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loaded").field(&self.world).finish()
    }
}

impl<'de, S: Schema> Deserialize<'de> for Loaded<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            world: load::<S, D>(deserializer).map_err(de::Error::custom)?,
            schema: PhantomData,
        })
    }
}

pub(super) fn load<'de, S: Schema, D: Deserializer<'de>>(input: D) -> Result<World, LoadError> {
    let state = LoadState {
        catalog: Catalog::of::<S>(),
        ..LoadState::default()
    };
    let world = input.deserialize_tuple(PARTS, Parts::<S>(&state, PhantomData));
    world.map_err(|error| state.explain(&error))
}

/// The state of one load. A format's error type may drop our message, so `refusal` keeps it.
#[derive(Default)]
pub(super) struct LoadState {
    pub catalog: Catalog,
    /// `None` until the magic word has been read.
    part: Cell<Option<&'static str>>,
    /// The index in the schema of the type whose values are being read.
    pub reading: Cell<Option<usize>>,
    refusal: Cell<Option<LoadError>>,
}

impl LoadState {
    #[cold]
    pub fn refuse<E: de::Error>(&self, refusal: LoadError) -> E {
        let error = E::custom(&refusal);
        self.refusal.set(Some(refusal));
        error
    }

    /// The name of the type whose values are being read.
    pub fn name(&self) -> Option<&str> {
        Some(&self.catalog.entries[self.reading.get()?].name)
    }

    fn explain(&self, error: &dyn Error) -> LoadError {
        let cause = error.to_string();
        let unread = reader_failed(error, &cause).then_some("its header");
        (self.refusal.take()).unwrap_or_else(|| match self.part.get().or(unread) {
            Some(part) => LoadError::Unreadable {
                name: self.name().map(String::from),
                cause: format!("in {part}: {cause}"),
            },
            None => LoadError::NotASnapshot { cause },
        })
    }

    fn part<'de, A: SeqAccess<'de>, T: DeserializeSeed<'de>>(
        &self,
        parts: &mut A,
        title: &'static str,
        seed: T,
    ) -> Result<T::Value, A::Error> {
        self.part.set(Some(title));
        (parts.next_element_seed(seed)?).ok_or_else(|| de::Error::custom("it ends too soon"))
    }

    fn header<'de, A: SeqAccess<'de>>(&self, parts: &mut A) -> Result<(), A::Error> {
        let foreign = |cause: &str| {
            self.refuse(LoadError::NotASnapshot {
                cause: cause.into(),
            })
        };
        if parts.next_element::<String>()?.as_deref() != Some(MAGIC) {
            return Err(foreign("it starts with something else"));
        }
        match self.part(parts, "its header", PhantomData)? {
            VERSION => Ok(()),
            0 => Err(foreign("it has version 0")),
            version => Err(self.refuse(LoadError::Newer { version })),
        }
    }
}

/// Whether a format's `error` came from its reader, and so says nothing about what the input is.
///
/// Serde has no way to ask. Some formats give the `io::Error` as their source. In the others, only a
/// failed system call can be told, by what `io::Error` prints for it.
fn reader_failed(error: &dyn Error, message: &str) -> bool {
    use io::ErrorKind::{InvalidData, UnexpectedEof};
    let mut sources = iter::successors(error.source(), |&source| source.source());
    match sources.find_map(|source| source.downcast_ref::<io::Error>()) {
        Some(source) => !matches!(source.kind(), InvalidData | UnexpectedEof),
        // A message that says what was expected may quote the input.
        None => message.contains("(os error ") && !message.contains(EXPECTED),
    }
}

const EXPECTED: &str = "a pagemark snapshot";

struct Parts<'a, S>(&'a LoadState, PhantomData<S>);

impl<'de, S: Schema> Visitor<'de> for Parts<'_, S> {
    type Value = World;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<World, A::Error> {
        let state = self.0;
        state.header(&mut parts)?;
        let refuse = |error| state.refuse::<A::Error>(error);
        let layout = state.part(&mut parts, "the tables", PhantomData)?;
        let mut assembly = Assembly::new(&state.catalog, layout).map_err(refuse)?;
        for section in Section::ALL {
            assembly.begin(section).map_err(refuse)?;
            let pairs = SectionReader::<S>::new(state, &mut assembly);
            state.part(&mut parts, section.title(), pairs)?;
        }
        let turns = state.part(&mut parts, "the actors", PhantomData)?;
        assembly.finish(turns).map_err(refuse)
    }
}
