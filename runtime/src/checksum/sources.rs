//! Finds the values that have changed, and hashes them.

use std::marker::PhantomData;

use serde::Serialize;

use super::{Edits, Encoder};
use crate::{
    base::{entity::Entity, tick::Tick},
    component::{Resource, Tracked, TypeKey, change::Signal},
    world::{
        World,
        feed::{BATCH, Feed, News},
    },
};

pub(super) trait Source: Send + Sync {
    fn key(&self) -> TypeKey;

    /// One type can be listed both as a component and as a resource.
    fn is_resource(&self) -> bool;

    fn catch_up(&mut self, world: &World, encoder: &mut Encoder, edits: Edits<'_>);
}

pub(super) struct OfComponent<T>(Option<Feed<T>>);

impl<T> Default for OfComponent<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Tracked + Serialize> Source for OfComponent<T> {
    fn key(&self) -> TypeKey {
        TypeKey::of::<T>()
    }

    fn is_resource(&self) -> bool {
        false
    }

    fn catch_up(&mut self, world: &World, encoder: &mut Encoder, mut edits: Edits<'_>) {
        // A panic loses the feed, and a new one starts from scratch.
        let feed = self.0.take().unwrap_or_else(|| {
            world.note_follower::<T>("a checksum");
            Feed::new(world, &[])
        });
        if feed.has_news(world) {
            feed.read(world, |news| match news {
                News::Reset => edits.clear(),
                News::Rows(rows) => enter(rows, encoder, &mut edits),
            });
        }
        self.0 = Some(feed);
    }
}

#[inline(never)]
fn enter<T: Serialize>(
    rows: &[(Entity, Option<&T>)],
    encoder: &mut Encoder,
    edits: &mut Edits<'_>,
) {
    let mut hashes = [0; BATCH];
    for (&(entity, value), hash) in rows.iter().zip(&mut hashes) {
        edits.prefetch(entity.index());
        *hash = value.map_or(0, |value| encoder.hash(entity, value));
    }
    for (&(entity, value), hash) in rows.iter().zip(hashes) {
        match value {
            Some(_) => edits.set(entity.index(), entity, hash),
            None => edits.remove(entity.index(), entity),
        }
    }
}

pub(super) struct OfResource<R> {
    /// The tick up to which writes are hashed, or 0.
    seen: Tick,
    resource: PhantomData<fn() -> R>,
}

impl<R> Default for OfResource<R> {
    fn default() -> Self {
        Self {
            seen: 0,
            resource: PhantomData,
        }
    }
}

impl<R: Resource + Serialize> Source for OfResource<R> {
    fn key(&self) -> TypeKey {
        TypeKey::of::<R>()
    }

    fn is_resource(&self) -> bool {
        true
    }

    fn catch_up(&mut self, world: &World, encoder: &mut Encoder, mut edits: Edits<'_>) {
        let owner = Entity::PLACEHOLDER;
        let Some(column) = world.storage.resources().find::<R>() else {
            self.seen = 0;
            return edits.remove(0, owner);
        };
        let latest = column.summary(Signal::Changed).latest();
        if latest > world.stamp_of(self.seen) {
            edits.set(0, owner, encoder.hash(owner, world.resource::<R>()));
            self.seen = world.clock().close(latest).unwrap_or(0);
        }
    }
}
