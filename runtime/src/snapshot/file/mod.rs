//! Format 2, which `World::save` writes and `docs/saves.md` describes.
//!
//! `write` and `read` turn a world into a stream of values and back. `stream` encodes and compresses
//! those, and `envelope` puts a header and checksums around the result. `progress` adds what the
//! simulation has yet to read.

mod bounded;
mod checked;
mod envelope;
mod layout;
mod progress;
mod read;
mod stream;
mod write;

use std::io::{Read, Write};

use super::{LoadError, SaveError, Schema};
use crate::world::World;

/// How many bytes a save may expand to in [`World::load`]: 1 GiB.
pub const DEFAULT_LIMIT: u64 = 1 << 30;

/// How deep a value may nest. Parsing recurses, so this bounds the stack.
const MAX_DEPTH: u16 = 256;

impl World {
    /// Writes the world, with the types that `S` lists, in a compressed and checksummed format that
    /// knows fields and variants by name. It needs no buffered writer, and flushes it at the end.
    ///
    /// It also holds what each system in simulated time has yet to read, so that after
    /// [`resume_simulation`](Self::resume_simulation) the game goes on exactly.
    ///
    /// ```
    /// # use pagemark::{all::*, snapshot::{Registry, Schema}};
    /// #[derive(Component, serde::Serialize, serde::Deserialize)]
    /// struct Health(u32);
    ///
    /// struct Game;
    ///
    /// impl Schema for Game {
    ///     fn register(types: &mut impl Registry) {
    ///         types.component::<Health>("health");
    ///     }
    /// }
    ///
    /// let (mut world, mut file) = (World::new(), Vec::new());
    /// let hero = world.spawn(Health(10)).id();
    /// world.save::<Game>(&mut file)?;
    ///
    /// let loaded = World::load::<Game>(&file[..])?;
    /// assert_eq!(loaded.get::<Health>(hero).unwrap().0, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Where [`snapshot`](Self::snapshot) fails, or if a value would not come back as it is, such as
    /// `Some(None)`. Nothing is written then. It also fails if the writer does.
    ///
    /// # Panics
    /// If `S` has a name or a type twice.
    pub fn save<S: Schema>(&self, mut writer: impl Write) -> Result<(), SaveError> {
        envelope::write(write::world::<S>(self)?, &mut writer).map_err(|error| SaveError::Io {
            kind: error.kind(),
            cause: error.to_string(),
        })
    }

    /// Reads a world that [`save`](Self::save) wrote. It parses nothing until the checksum has
    /// matched, and leaves what follows the save in the reader.
    ///
    /// # Errors
    /// If the input is cut short, damaged or of another kind, expands past
    /// [`DEFAULT_LIMIT`](crate::snapshot::DEFAULT_LIMIT), or does not fit `S`, or if the reader fails.
    ///
    /// # Panics
    /// If `S` has a name or a type twice.
    pub fn load<S: Schema>(reader: impl Read) -> Result<Self, LoadError> {
        Self::load_with_limit::<S>(reader, DEFAULT_LIMIT)
    }

    /// Like [`load`](Self::load), for a save that expands to at most `limit` bytes. That counts its
    /// contents before compression, and about 20 bytes for each entity id.
    ///
    /// # Errors
    /// As for `load`.
    pub fn load_with_limit<S: Schema>(
        mut reader: impl Read,
        limit: u64,
    ) -> Result<Self, LoadError> {
        read::world::<S>(envelope::read(&mut reader, limit)?)
    }
}
