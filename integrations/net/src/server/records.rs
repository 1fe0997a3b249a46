//! Writes the records of one tick, and encodes each value at most once for all clients.

use std::ops::Range;

use foldhash::HashMap;
use pagemark::{Entity, World};
use renet::Bytes;

use super::{
    ledger::{Held, Ledger, Part},
    sources::Listed,
};
use crate::{
    SendError,
    channel::MAX_MESSAGE,
    listing::Kind,
    value::Format,
    wire::{self, Action, HEADER, Key, PartHead, Tag},
};

/// A message that is being written.
pub(super) struct Draft {
    pub bytes: Vec<u8>,
    previous: Key,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.bytes.len() == HEADER
    }
}

/// The format of an encoded value, and where its bytes are.
type Placed = (Format, Range<usize>);

/// The reason is in [`Records::errors`].
pub(super) struct Unsendable;

/// The update for the clients that see everything and have nothing waiting.
enum Common {
    Ready(Bytes),
    LongerThan(usize),
}

pub(super) struct Records<'a> {
    world: &'a World,
    pub ledger: &'a Ledger,
    kinds: &'a mut [Listed],
    fingerprint: u32,
    /// Where each value that has been asked for is in `encoded`, unless it failed.
    places: HashMap<(Key, Kind), Option<Placed>>,
    encoded: Vec<u8>,
    common: Common,
    pub errors: Vec<SendError>,
}

impl<'a> Records<'a> {
    pub fn new(
        world: &'a World,
        ledger: &'a Ledger,
        kinds: &'a mut [Listed],
        fingerprint: u32,
    ) -> Self {
        Self {
            world,
            ledger,
            kinds,
            fingerprint,
            places: HashMap::default(),
            encoded: Vec::new(),
            common: Common::LongerThan(0),
            errors: Vec::new(),
        }
    }

    pub fn draft(&self) -> Draft {
        Draft {
            bytes: wire::begin(),
            previous: 0,
        }
    }

    pub fn seal(&self, draft: Draft, tag: Tag) -> Bytes {
        wire::seal(draft.bytes, self.fingerprint, tag)
    }

    /// This tick's update for a client that sees everything and had all of the last, if it fits in `limit`.
    pub fn common(&mut self, limit: usize) -> Option<Bytes> {
        if matches!(self.common, Common::LongerThan(tried) if tried < limit) {
            self.common = self.write_common(limit);
        }
        match &self.common {
            Common::Ready(message) if message.len() <= limit => Some(message.clone()),
            _ => None,
        }
    }

    fn write_common(&mut self, limit: usize) -> Common {
        let ledger = self.ledger;
        let mut draft = self.draft();
        self.places.reserve(ledger.touches.len().min(limit / 8));
        for touch in &ledger.touches {
            let (held, wanted) = (
                ledger.held_under_show_all(touch),
                ledger.shown_to_all(touch.key),
            );
            if self.write(&mut draft, touch.key, held, wanted).is_err() || draft.bytes.len() > limit
            {
                return Common::LongerThan(limit);
            }
        }
        Common::Ready(self.seal(draft, Tag::Update))
    }

    /// Appends what takes a client from `held` to the present state of `wanted`, which may be nothing.
    pub fn write(
        &mut self,
        draft: &mut Draft,
        key: Key,
        held: Held,
        wanted: Option<Entity>,
    ) -> Result<(), Unsendable> {
        let slot = &self.ledger.slots[key];
        let (action, since) = match (held, wanted) {
            (None, None) => return Ok(()),
            (Some(_), None) => (Action::Gone, None),
            (Some(tick), Some(_)) if tick >= slot.since => (Action::Patch, Some(tick)),
            // A resource has no generation, and a client that has had none of it has nothing to remove.
            _ if key < self.ledger.resources => (Action::Patch, None),
            (_, Some(wanted)) => (Action::whole(wanted, slot.listed().is_some()), None),
        };
        let is_due = |part: &&Part| since.map_or(part.is_present(), |tick| part.changed() > tick);
        let mut parts = slot.parts.iter().filter(is_due).peekable();
        if action == Action::Patch && parts.peek().is_none() {
            return Ok(());
        }
        let start = draft.bytes.len();
        action.put(&mut draft.bytes, key, draft.previous);
        while let Some(&part) = parts.next_if(|_| action.has_parts()) {
            let written =
                self.write_part(&mut draft.bytes, start, key, part, parts.peek().is_none());
            written.inspect_err(|_| draft.bytes.truncate(start))?;
        }
        draft.previous = key;
        Ok(())
    }

    /// After `write` has failed, takes from the client an earlier entity that it has at `key`. Gives what it
    /// then has.
    pub fn hold_back(&self, draft: &mut Draft, key: Key, held: Held) -> Held {
        if held.is_none_or(|tick| tick >= self.ledger.slots[key].since) {
            return held;
        }
        Action::Gone.put(&mut draft.bytes, key, draft.previous);
        draft.previous = key;
        None
    }

    /// The part's record begins at `start`.
    fn write_part(
        &mut self,
        out: &mut Vec<u8>,
        start: usize,
        key: Key,
        part: Part,
        is_last: bool,
    ) -> Result<(), Unsendable> {
        let kind = part.kind();
        let value = part
            .is_present()
            .then(|| self.value(key, kind))
            .transpose()?;
        let (format, place) = value.unzip();
        PartHead {
            kind,
            format,
            is_last,
        }
        .put(out);
        let bytes = &self.encoded[place.unwrap_or_default()];
        if HEADER + out.len() - start + bytes.len() <= MAX_MESSAGE {
            out.extend_from_slice(bytes);
            return Ok(());
        }
        let (name, entity) = (
            self.kinds[usize::from(kind)].name,
            self.ledger.entity_at(key),
        );
        // Other clients then fail at this value, without another error.
        self.places.insert((key, kind), None);
        self.errors.push(SendError::TooLarge { name, entity });
        Err(Unsendable)
    }

    fn value(&mut self, key: Key, kind: Kind) -> Result<Placed, Unsendable> {
        let encode = || {
            let Listed {
                name,
                source,
                encoder,
            } = &mut self.kinds[usize::from(kind)];
            let (start, entity) = (self.encoded.len(), self.ledger.entity_at(key));
            let owner = entity.unwrap_or(Entity::PLACEHOLDER);
            let format = source.encode(self.world, owner, encoder, &mut self.encoded);
            let format = format.map_err(|reason| {
                self.errors.push(SendError::Value {
                    name,
                    entity,
                    reason,
                })
            });
            Some((format.ok()?, start..self.encoded.len()))
        };
        let place = self.places.entry((key, kind)).or_insert_with(encode);
        place.clone().ok_or(Unsendable)
    }
}
