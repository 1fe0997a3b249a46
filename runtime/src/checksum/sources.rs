//! Finds the values that have changed, and hashes them.

use serde::Serialize;

use super::{Encoder, HashWriter};
use crate::{
    base::entity::Entity,
    component::{Component, Resource, TypeKey},
    derived::feeds::ResourceFeed,
    relation::RelationshipSide,
    world::{
        World,
        feed::{BATCH, Feed, News},
    },
};

/// Brings the hashes of one type up to date.
pub(super) type Updater = Box<dyn FnMut(&World, &mut Encoder, HashWriter<'_>) + Send + Sync>;

pub(super) fn of_component<T: Component + Serialize>() -> Updater {
    if TypeKey::of::<T>().tracked {
        of_rows::<T>(hash_rows)
    } else {
        Box::new(hash_all::<T>)
    }
}

/// Nothing tells which values of an untracked type were written.
fn hash_all<T: Component + Serialize>(
    world: &World,
    encoder: &mut Encoder,
    mut writer: HashWriter<'_>,
) {
    writer.clear();
    let mut rows = Vec::with_capacity(BATCH);
    for owners in world
        .owners_of::<T>()
        .flat_map(|owners| owners.chunks(BATCH))
    {
        rows.clear();
        rows.extend(owners.iter().map(|&owner| (owner, world.get::<T>(owner))));
        hash_rows(&rows, encoder, &mut writer);
    }
}

pub(super) fn of_side<S: RelationshipSide<Contents: Serialize>>() -> Updater {
    of_rows::<S>(|rows, encoder, writer| {
        let contents = rows
            .iter()
            .map(|&(owner, side)| (owner, side.map(S::side_contents)));
        hash_rows(&Vec::from_iter(contents), encoder, writer);
    })
}

/// `T` is tracked.
fn of_rows<T: Component>(
    hash_rows: impl Fn(&[(Entity, Option<&T>)], &mut Encoder, &mut HashWriter<'_>)
    + Send
    + Sync
    + 'static,
) -> Updater {
    let mut kept = None;
    Box::new(move |world, encoder, mut writer| {
        // A panic loses the feed, and a new one starts from scratch.
        let feed: Feed<T> = kept.take().unwrap_or_else(|| {
            world.note_follower::<T>("a checksum");
            Feed::new(world.reader(), &[])
        });
        if feed.has_news(world.reader()) {
            feed.read(world.reader(), |news| match news {
                News::Reset => writer.clear(),
                News::Rows(rows) => hash_rows(rows, encoder, &mut writer),
            });
        }
        kept = Some(feed);
    })
}

/// The old hashes load while the new ones are computed.
#[inline(never)]
fn hash_rows<T: Serialize>(
    rows: &[(Entity, Option<&T>)],
    encoder: &mut Encoder,
    writer: &mut HashWriter<'_>,
) {
    let mut hashes = [0; BATCH];
    let mirror = &writer.hashes.by_owner;
    encoder.hash_batch(rows, &mut hashes, |owner| mirror.prefetch(owner));
    let rows = rows.iter().zip(hashes);
    writer.set_all(rows.map(|(&(owner, value), hash)| (owner, value.map(|_| hash))));
}

pub(super) fn of_resource<R: Resource + Serialize>() -> Updater {
    let mut kept = ResourceFeed::<R>::new();
    Box::new(move |world, encoder, mut writer| {
        // A panic loses the feed, and a new one tells of the resource again.
        let mut feed = std::mem::take(&mut kept);
        if feed.poll(world) {
            let value = world.get_resource::<R>();
            let hash = value.map(|value| encoder.hash(Entity::PLACEHOLDER, value));
            writer.set(Entity::new(0, 1), hash);
        }
        kept = feed;
    })
}
