//! The world as one system sees it while others may be writing to it.
#![expect(unsafe_code, reason = "turns a system's claim into a borrow of values")]

use std::ptr::NonNull;

use super::{TypeReader, World, WorldId};
use crate::{
    base::{
        entity::{Directory, Entity},
        tick::{Stamp, Tick, Window},
    },
    component::{
        Resource,
        change::{Mut, Ref},
    },
    storage::{Events, Storage, Tables, View},
};

/// A world whose values other systems may be writing.
///
/// A `&World` promises that nobody writes, and safe methods such as `World::get` rely on that. This
/// makes no such promise. Its safe methods give only what takes a `&mut World` to change, and each
/// `unsafe` one names the claim that its caller must hold.
#[derive(Clone, Copy)]
pub(crate) struct WorldCell<'w>(&'w World);

impl World {
    #[inline]
    pub(crate) fn cell(&self) -> WorldCell<'_> {
        WorldCell(self)
    }
}

impl<'w> WorldCell<'w> {
    #[inline]
    pub fn id(self) -> WorldId {
        self.0.id()
    }

    #[inline]
    pub fn as_ptr(self) -> NonNull<World> {
        self.0.into()
    }

    #[inline]
    pub fn stamp_of(self, tick: Tick) -> Stamp {
        self.0.stamp_of(tick)
    }

    #[inline]
    pub fn tick_of(self, stamp: Stamp) -> Tick {
        self.0.clock().tick_of(stamp)
    }

    #[inline]
    pub fn window(self) -> Window {
        self.0.window()
    }

    /// Makes later writes newer than `latest`, and returns its tick. At the clock's last stamp it cannot,
    /// and returns the tick before.
    pub(super) fn close_tick(self, latest: Stamp) -> Tick {
        (self.0.clock().close(latest)).unwrap_or_else(|| self.0.tick() - 1)
    }

    /// Which entities exist, and where.
    #[inline]
    pub fn directory(self) -> &'w Directory {
        self.0.storage.directory()
    }

    /// Which tables exist. Their columns give values only to `unsafe` code.
    #[inline]
    pub fn tables(self) -> &'w Tables {
        self.0.storage.tables()
    }

    /// The sources of `R` that their targets do not list yet.
    pub fn unlisted<R: 'static>(self) -> impl Iterator<Item = Entity> {
        self.0.links.waiting::<R>()
    }

    /// The logs of structural events.
    #[inline]
    pub fn events(self) -> &'w Events {
        self.0.storage.events()
    }

    /// # Safety
    /// The caller uses only the values and stamps of components that it has claimed.
    #[inline]
    pub unsafe fn storage(self) -> &'w Storage {
        &self.0.storage
    }

    /// # Safety
    /// The caller has claimed to read `R`, so nobody writes it during `'w`.
    #[inline]
    pub unsafe fn resource<R: Resource>(self, window: Window) -> Option<Ref<'w, R>> {
        // SAFETY: a resource is row 0 of its column, and the claim keeps writers away.
        Some(unsafe { self.resource_view(window)?.get_ref(0) })
    }

    /// # Safety
    /// The caller has claimed to write `R`, so nobody else uses it during `'w`.
    #[inline]
    pub unsafe fn resource_mut<R: Resource>(self, window: Window) -> Option<Mut<'w, R>> {
        // SAFETY: a resource is row 0 of its column, and the claim keeps everyone else away.
        Some(unsafe { self.resource_view(window)?.get_only(0) })
    }

    #[inline]
    fn resource_view<R: Resource>(self, window: Window) -> Option<View<'w, R>> {
        let column = self.0.storage.resources().find::<R>()?;
        // SAFETY: `find` gives a column of `R`.
        Some(unsafe { View::of_resource(column, window) })
    }

    /// # Safety
    /// The caller has claimed to read the whole world, so nobody writes it during `'w`.
    #[inline]
    pub unsafe fn whole(self) -> &'w World {
        self.0
    }

    /// # Safety
    /// Nobody writes a `T` while the reader, or a value that it has given, is in use.
    #[inline]
    pub unsafe fn reader<T>(self) -> TypeReader<'w, T> {
        self.0.reader()
    }
}
