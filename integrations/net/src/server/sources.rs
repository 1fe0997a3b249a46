//! For each kind, the generic code that finds its changes and encodes its values.

use std::any::type_name;

use pagemark::{
    Component, Entity, Resource, World,
    feed::{ComponentFeed, FeedRead, ResourceFeed},
    relationship::{Relationship, RelationshipTarget},
    snapshot::{SchemaVisitor, SerdeSide},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{ledger::Ledger, ranks::rerank};
use crate::{
    listing::Kind,
    value::{Encoder, Format, Rank, Side, SideRef},
    wire::Key,
};

pub(super) trait Source: Send + Sync {
    /// Notes in `ledger` what has changed since the last call. It runs none of the game's code.
    fn read(&mut self, world: &World, ledger: &mut Ledger, kind: Kind);

    /// Appends the value, which `entity` has, or the resource.
    fn encode(
        &self,
        world: &World,
        entity: Entity,
        encoder: &mut Encoder,
        out: &mut Vec<u8>,
    ) -> Result<Format, String>;
}

pub(super) struct Listed {
    pub name: &'static str,
    pub source: Box<dyn Source>,
    pub encoder: Encoder,
}

/// The schema's kinds, in order.
#[derive(Default)]
pub(super) struct Sources {
    pub kinds: Vec<Listed>,
    pub resources: usize,
}

impl Sources {
    fn add(&mut self, name: &'static str, source: impl Source + 'static) {
        self.kinds.push(Listed {
            name,
            source: Box::new(source),
            encoder: Encoder::default(),
        });
    }
}

impl SchemaVisitor for Sources {
    fn component<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        let Some(feed) = ComponentFeed::<T>::try_new() else {
            panic!(
                "`{}` is untracked, so it cannot be replicated; remove its `change = \"none\"`, \
                 or leave it out of this schema",
                type_name::<T>()
            );
        };
        self.add(name, feed);
    }

    fn relationship<R>(&mut self, name: &'static str)
    where
        R: Relationship<RelationshipTarget: SerdeSide> + SerdeSide,
    {
        let links = Links::<R> {
            links: ComponentFeed::new(),
            lists: ComponentFeed::new(),
            ranks: Vec::new(),
        };
        self.add(name, links);
        self.add(name, Lists::<R::RelationshipTarget>(ComponentFeed::new()));
    }

    fn resource<R: Resource + Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        self.add(name, OneResource(ResourceFeed::<R>::new(), self.resources));
        self.resources += 1;
    }
}

const FEED_IS_EXACT: &str = "the ledger has just read the feeds";

/// Loading further ahead than this could push the first slots out of the cache again.
const BATCH: usize = 256;

fn note_all<T>(read: &FeedRead<'_, T>, ledger: &mut Ledger, kind: Kind) {
    if read.is_restart {
        ledger.remove_all(kind);
    }
    for batch in read.rows.chunks(BATCH) {
        ledger.load_ahead(batch.iter().map(|row| row.0));
        for &(entity, value) in batch {
            ledger.note(entity, kind, value.is_some());
        }
    }
}

impl<T: Component + Serialize + DeserializeOwned> Source for ComponentFeed<T> {
    fn read(&mut self, world: &World, ledger: &mut Ledger, kind: Kind) {
        note_all(&self.read(world), ledger, kind);
    }

    fn encode(
        &self,
        world: &World,
        entity: Entity,
        encoder: &mut Encoder,
        out: &mut Vec<u8>,
    ) -> Result<Format, String> {
        encoder.encode::<T>(world.get::<T>(entity).expect(FEED_IS_EXACT), out)
    }
}

struct OneResource<R>(ResourceFeed<R>, Key);

impl<R: Resource + Serialize + DeserializeOwned> Source for OneResource<R> {
    fn read(&mut self, world: &World, ledger: &mut Ledger, kind: Kind) {
        if self.0.poll(world) {
            ledger.set_part(self.1, kind, world.contains_resource::<R>());
        }
    }

    fn encode(
        &self,
        world: &World,
        _: Entity,
        encoder: &mut Encoder,
        out: &mut Vec<u8>,
    ) -> Result<Format, String> {
        encoder.encode::<R>(world.resource::<R>(), out)
    }
}

/// The links of a relationship, each of which is sent with its rank.
struct Links<R: Relationship> {
    links: ComponentFeed<R>,
    lists: ComponentFeed<R::RelationshipTarget>,
    /// By the source's index.
    ranks: Vec<Option<Rank>>,
}

impl<R: Relationship + SerdeSide> Source for Links<R> {
    fn read(&mut self, world: &World, ledger: &mut Ledger, kind: Kind) {
        let links = self.links.read(world);
        note_all(&links, ledger, kind);
        let mut targets = Vec::from_iter(self.lists.read(world).rows.iter().map(|row| row.0));
        for (source, link) in links.rows {
            let Some(link) = link else { continue };
            self.ranks
                .resize(self.ranks.len().max(source.index() + 1), None);
            self.ranks[source.index()] = None;
            targets.push(link.get());
        }
        targets.sort_unstable();
        targets.dedup();
        for list in targets
            .into_iter()
            .filter_map(|target| world.get::<R::RelationshipTarget>(target))
        {
            // A game can put anything in a list through a `Mut`, so each member is checked.
            let sources = Vec::from_iter(list.iter().filter(|&source| ledger.has(source, kind)));
            let old = Vec::from_iter(sources.iter().map(|source| self.ranks[source.index()]));
            for (source, rank) in sources.into_iter().zip(rerank(&old)) {
                if self.ranks[source.index()].replace(rank) != Some(rank) {
                    ledger.note(source, kind, true);
                }
            }
        }
    }

    fn encode(
        &self,
        world: &World,
        entity: Entity,
        encoder: &mut Encoder,
        out: &mut Vec<u8>,
    ) -> Result<Format, String> {
        let link = world.get::<R>(entity).expect(FEED_IS_EXACT);
        let rank = self.ranks[entity.index()].unwrap_or(0);
        encoder.encode::<(Rank, Side<R>)>(&(rank, SideRef(link)), out)
    }
}

/// The targets of a relationship. The client makes its own lists, so one without other fields has no bytes.
struct Lists<T>(ComponentFeed<T>);

impl<T: RelationshipTarget + SerdeSide> Source for Lists<T> {
    fn read(&mut self, world: &World, ledger: &mut Ledger, kind: Kind) {
        let mut read = self.0.read(world);
        if !T::has_other_fields() && !read.is_restart {
            read.rows
                .retain(|&(target, list)| list.is_some() != ledger.has(target, kind));
        }
        note_all(&read, ledger, kind);
    }

    fn encode(
        &self,
        world: &World,
        entity: Entity,
        encoder: &mut Encoder,
        out: &mut Vec<u8>,
    ) -> Result<Format, String> {
        if !T::has_other_fields() {
            return Ok(Format::Compact);
        }
        encoder.encode::<Side<T>>(&SideRef(world.get::<T>(entity).expect(FEED_IS_EXACT)), out)
    }
}
