//! How one value is written and read.
//!
//! Postcard takes the fewest bytes, but names nothing. So it cannot read what serde's `tag`, `untagged` and
//! `flatten` write, and it misreads what follows a skipped field or variant. A schema may have all of
//! those, as saves allow them. Such values go as MessagePack with names.

mod watcher;

use foldhash::HashSet;
use pagemark::snapshot::SerdeSide;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};

use watcher::{Variant, write_compact};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Compact,
    Named,
}

/// Writes the values of one type.
#[derive(Default)]
pub(crate) struct Encoder {
    /// The variants that are known to be read back as themselves.
    trusted: HashSet<Variant>,
}

impl Encoder {
    /// Appends `value` in a format from which the client can read it as a `T`. After an error, `out` may
    /// end in a part of it.
    pub fn encode<T: Serialize + DeserializeOwned>(
        &mut self,
        value: &impl Serialize,
        out: &mut Vec<u8>,
    ) -> Result<Format, String> {
        let start = out.len();
        if self.encode_compact::<T>(value, out).is_some() {
            return Ok(Format::Compact);
        }
        out.truncate(start);
        rmp_serde::encode::write_named(out, value).map_err(|error| error.to_string())?;
        decode::<T>(Format::Named, &out[start..]).map(|_| Format::Named)
    }

    /// `None` if the bytes would not be read back as `value`.
    fn encode_compact<T: Serialize + DeserializeOwned>(
        &mut self,
        value: &impl Serialize,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        let start = out.len();
        let doubted = write_compact(value, out, &self.trusted)?;
        let (copy, rest) = postcard::take_from_bytes::<T>(&out[start..]).ok()?;
        if !rest.is_empty() {
            return None;
        }
        if !doubted.is_empty() {
            // Serde counts skipped variants when it writes a number, and not when it reads one.
            (write_compact(&copy, &mut Vec::new(), &self.trusted)? == doubted).then_some(())?;
            self.trusted.extend(doubted);
        }
        Some(())
    }
}

/// The value at the start of `input`, and its length.
pub(crate) fn decode<T: DeserializeOwned>(
    format: Format,
    input: &[u8],
) -> Result<(T, usize), String> {
    let mut rest = input;
    let value = match format {
        Format::Compact => {
            let value;
            (value, rest) = postcard::take_from_bytes(input).map_err(|error| error.to_string())?;
            value
        }
        Format::Named => rmp_serde::from_read(&mut rest).map_err(|error| error.to_string())?,
    };
    Ok((value, input.len() - rest.len()))
}

/// Where a source stands among those of its target. Ranks ascend along the list.
pub(crate) type Rank = i64;

/// A side of a relationship, to write.
pub(crate) struct SideRef<'a, T>(pub &'a T);

/// A side of a relationship, as it is read.
pub(crate) struct Side<T>(pub T);

impl<T: SerdeSide> Serialize for SideRef<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_side(serializer)
    }
}

impl<T: SerdeSide> Serialize for Side<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_side(serializer)
    }
}

impl<'de, T: SerdeSide> Deserialize<'de> for Side<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_side(deserializer).map(Self)
    }
}
