//! The layout of messages. Numbers are postcard's varints, unless a width is given.
//!
//! ```text
//! message = checksum:u32 fingerprint:u32 tag:u8 body
//! update  = record*
//! record  = (zigzag(key - previous key) << 2 | action) [generation] part*
//! part    = (kind << 3 | content << 1 | whether another follows) [value]
//! ```
//!
//! A *key* names a resource or an entity: the resources come first, and then the entity indexes.

use pagemark::Entity;
use xxhash_rust::xxh3::xxh3_64;

use crate::{ReceiveError, channel::MAX_MESSAGE, listing::Kind, value::Format};

pub(crate) type Key = usize;

pub(crate) const HEADER: usize = 9;

/// What a message is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tag {
    /// The server's first update, which assumes that the client has nothing.
    Start,
    Update,
    /// The first message of a `Replica`.
    Hello,
    /// How many more updates the client has applied.
    Applied,
    /// An update after which more is waiting.
    Partial,
    /// The answer to a first `Hello` that comes after the `Start`. It is no update.
    Started,
}

/// Room for a header, to append a body to and then [`seal`].
pub(crate) fn begin() -> Vec<u8> {
    vec![0; HEADER]
}

pub(crate) fn seal(mut message: Vec<u8>, fingerprint: u32, tag: Tag) -> renet::Bytes {
    message[4..8].copy_from_slice(&fingerprint.to_le_bytes());
    message[8] = tag as u8;
    let checksum = checksum(&message[4..]);
    message[..4].copy_from_slice(&checksum);
    message.into()
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// Checks a message, and gives its tag and its body.
pub(crate) fn open(message: &[u8], fingerprint: u32) -> Result<(Tag, &[u8]), ReceiveError> {
    if message.len() > MAX_MESSAGE {
        return Err(ReceiveError::TooLarge);
    }
    if message.len() < HEADER || message[..4] != checksum(&message[4..]) {
        return Err(ReceiveError::Damaged);
    }
    let tags = [
        Tag::Start,
        Tag::Update,
        Tag::Hello,
        Tag::Applied,
        Tag::Partial,
        Tag::Started,
    ];
    let tag = tags.get(usize::from(message[HEADER - 1])).copied();
    // Any schema may say hello. Its client then gets an update, and so learns why it is disconnected.
    if message[4..8] != fingerprint.to_le_bytes() && tag != Some(Tag::Hello) {
        return Err(ReceiveError::OtherSchema);
    }
    Ok((tag.ok_or(ReceiveError::Damaged)?, &message[HEADER..]))
}

#[inline]
pub(crate) fn put_number(out: &mut Vec<u8>, number: u64) {
    let mut buffer = [0; 10];
    out.extend_from_slice(
        postcard::to_slice(&number, &mut buffer).expect("a varint fits in ten bytes"),
    );
}

pub(crate) fn take_number(input: &mut &[u8]) -> Result<u64, ReceiveError> {
    let (number, rest) = postcard::take_from_bytes(input).map_err(|_| ReceiveError::Damaged)?;
    *input = rest;
    Ok(number)
}

/// What a record does at its key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// The parts that follow have changed.
    Patch,
    /// The entity of this generation is here, with just the parts that follow.
    Whole { generation: u32, has_parts: bool },
    /// The entity is despawned, or hidden.
    Gone,
}

impl Action {
    pub fn whole(entity: Entity, has_parts: bool) -> Self {
        let generation = entity.generation();
        Self::Whole {
            generation,
            has_parts,
        }
    }

    pub fn has_parts(self) -> bool {
        matches!(
            self,
            Self::Patch
                | Self::Whole {
                    has_parts: true,
                    ..
                }
        )
    }

    #[inline]
    pub fn put(self, out: &mut Vec<u8>, key: Key, previous: Key) {
        let step = key as i64 - previous as i64;
        let head = ((step << 1) ^ (step >> 63)).cast_unsigned() << 2;
        match self {
            Self::Patch => put_number(out, head),
            Self::Gone => put_number(out, head | 1),
            Self::Whole {
                generation,
                has_parts,
            } => {
                put_number(out, head | 2 | u64::from(has_parts));
                put_number(out, generation.into());
            }
        }
    }

    pub fn take(input: &mut &[u8], previous: Key) -> Result<(Key, Self), ReceiveError> {
        let head = take_number(input)?;
        let step = (head >> 3).cast_signed() ^ -((head >> 2) & 1).cast_signed();
        let key = Key::try_from(previous as i64 + step).map_err(|_| ReceiveError::Damaged)?;
        let action = match head & 3 {
            0 => Self::Patch,
            1 => Self::Gone,
            code => Self::Whole {
                generation: take_number(input)?
                    .try_into()
                    .map_err(|_| ReceiveError::Damaged)?,
                has_parts: code == 3,
            },
        };
        Ok((key, action))
    }
}

/// What stands before one value of a record.
#[derive(Clone, Copy)]
pub(crate) struct PartHead {
    pub kind: Kind,
    /// `None` if the value was removed, and so does not follow.
    pub format: Option<Format>,
    pub is_last: bool,
}

impl PartHead {
    #[inline]
    pub fn put(self, out: &mut Vec<u8>) {
        let content = match self.format {
            None => 0,
            Some(Format::Compact) => 1,
            Some(Format::Named) => 2,
        };
        put_number(
            out,
            u64::from(self.kind) << 3 | content << 1 | u64::from(!self.is_last),
        );
    }

    pub fn take(input: &mut &[u8]) -> Result<Self, ReceiveError> {
        let head = take_number(input)?;
        Ok(Self {
            kind: (head >> 3).try_into().map_err(|_| ReceiveError::Damaged)?,
            format: match (head >> 1) & 3 {
                0 => None,
                1 => Some(Format::Compact),
                2 => Some(Format::Named),
                _ => return Err(ReceiveError::Damaged),
            },
            is_last: head & 1 == 0,
        })
    }
}
