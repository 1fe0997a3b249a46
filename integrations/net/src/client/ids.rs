//! Which of the client's entities stands for which of the server's, and which values name them.

use std::collections::BTreeSet;

use foldhash::HashMap;
use pagemark::{
    Entity,
    entity::{EntityHashMap, EntityMapper},
};
use smallvec::SmallVec;

use crate::{listing::Kind, value::Format};

/// An entity that the server shows.
pub(super) struct Shown {
    pub remote: Entity,
    pub local: Entity,
    /// The kinds that the server's entity has.
    pub kinds: SmallVec<[Kind; 8]>,
}

#[derive(Default)]
pub(super) struct Ids {
    /// By the server's index.
    pub shown: HashMap<u32, Shown>,
    /// By the client's id.
    pub remote: EntityHashMap<Entity>,
}

impl Ids {
    pub fn local(&self, remote: Entity) -> Option<Entity> {
        let shown = self.shown.get(&remote.index_u32())?;
        (shown.remote == remote).then_some(shown.local)
    }
}

/// Turns the server's ids into the client's, and lists those that it was asked for.
pub(super) struct Mapper<'a> {
    pub ids: &'a Ids,
    pub named: SmallVec<[Entity; 2]>,
}

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, remote: Entity) -> Entity {
        self.named.push(remote);
        self.ids.local(remote).unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// Where a value is: the client's entity, or the placeholder for a resource, and the kind.
pub(super) type Place = (Entity, Kind);

/// A value as the server sent it.
#[derive(Clone, Copy)]
pub(super) struct Encoded<'a> {
    pub format: Format,
    pub bytes: &'a [u8],
}

#[derive(Clone)]
pub(super) struct Kept {
    format: Format,
    bytes: SmallVec<[u8; 16]>,
    named: SmallVec<[Entity; 2]>,
}

impl Kept {
    pub fn value(&self) -> Encoded<'_> {
        Encoded {
            format: self.format,
            bytes: &self.bytes,
        }
    }
}

/// The values that may have to be applied again, as one that names an entity must be when that is shown.
#[derive(Default)]
pub(super) struct References {
    values: HashMap<Place, Kept>,
    /// Each server's id that is named, with where.
    by_named: BTreeSet<(Entity, Place)>,
}

impl References {
    pub fn get(&self, place: Place) -> Option<&Kept> {
        self.values.get(&place)
    }

    /// Takes the place of whatever was kept there.
    pub fn keep(&mut self, place: Place, value: Encoded<'_>, named: SmallVec<[Entity; 2]>) {
        if self.get(place).is_none_or(|old| old.named != named) {
            self.forget(place);
            self.by_named
                .extend(named.iter().map(|&remote| (remote, place)));
        }
        let (format, bytes) = (value.format, SmallVec::from_slice(value.bytes));
        self.values.insert(
            place,
            Kept {
                format,
                bytes,
                named,
            },
        );
    }

    pub fn forget(&mut self, place: Place) {
        for remote in self
            .values
            .remove(&place)
            .into_iter()
            .flat_map(|kept| kept.named)
        {
            self.by_named.remove(&(remote, place));
        }
    }

    pub fn naming(&self, remote: Entity) -> impl Iterator<Item = Place> {
        let lowest = (remote, (Entity::from_bits(1), 0));
        let entries = self.by_named.range(lowest..);
        entries.map_while(move |&(named, place)| (named == remote).then_some(place))
    }
}
