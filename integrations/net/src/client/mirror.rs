//! Applies updates to the client's world, as ordinary edits.

use pagemark::{Entity, World};
use smallvec::SmallVec;

use super::{
    ids::{Encoded, Ids, Mapper, Place, References, Shown},
    sinks::Sinks,
    update::{Part, Subject, Update},
};
use crate::listing::Kind;

pub(super) struct Mirror {
    pub sinks: Sinks,
    pub ids: Ids,
    references: References,
    /// The kinds of the resources that are from the server.
    resources: Vec<Kind>,
}

impl Mirror {
    pub fn new(sinks: Sinks) -> Self {
        Self {
            sinks,
            ids: Ids::default(),
            references: References::default(),
            resources: Vec::new(),
        }
    }

    /// Takes from `world` all that came from the server.
    pub fn clear(&mut self, world: &mut World) {
        let mut indexes = Vec::from_iter(self.ids.shown.keys().copied());
        indexes.sort_unstable();
        for index in indexes {
            self.hide(world, index);
        }
        for kind in std::mem::take(&mut self.resources) {
            self.set(world, (Entity::PLACEHOLDER, kind), None);
        }
    }

    /// `is_partial` says that more is waiting on the server.
    pub fn apply(&mut self, world: &mut World, update: &Update<'_>, is_partial: bool) {
        // Every id is settled first, so that a value can name an entity that comes later in the update.
        let mut arrived = Vec::new();
        for &(subject, _) in &update.records {
            match subject {
                Subject::Gone(index) => self.hide(world, index),
                Subject::Whole(remote) if self.show(world, remote) => arrived.push(remote),
                _ => {}
            }
        }
        let mut stale = Vec::from_iter(
            arrived
                .iter()
                .flat_map(|&remote| self.references.naming(remote)),
        );
        stale.sort_unstable();
        stale.dedup();

        for (subject, parts) in &update.records {
            let parts = &update.parts[parts.clone()];
            match *subject {
                Subject::Resource => parts
                    .iter()
                    .for_each(|&part| self.set_resource(world, part)),
                Subject::Patch(index) => self.set_parts(world, index, parts, false),
                Subject::Whole(remote) => self.set_parts(world, remote.index_u32(), parts, true),
                Subject::Gone(_) => {}
            }
        }
        for place in stale {
            self.put_again(world, place);
        }
        self.finish_links(world, is_partial.then_some(update.records.len()));
    }

    /// Gives `remote` an entity unless it has one, and says whether that is new.
    fn show(&mut self, world: &mut World, remote: Entity) -> bool {
        let known = self.ids.local(remote);
        if known.is_some_and(|local| world.get_entity(local).is_ok()) {
            return false;
        }
        self.hide(world, remote.index_u32());
        let (local, kinds) = (world.spawn_empty().id(), SmallVec::new());
        self.ids.shown.insert(
            remote.index_u32(),
            Shown {
                remote,
                local,
                kinds,
            },
        );
        self.ids.remote.insert(local, remote);
        true
    }

    fn hide(&mut self, world: &mut World, index: u32) {
        let Some(Shown { local, kinds, .. }) = self.ids.shown.remove(&index) else {
            return;
        };
        self.ids.remote.remove(&local);
        for kind in kinds {
            self.references.forget((local, kind));
        }
        for &kind in &self.sinks.links {
            self.sinks.kinds[usize::from(kind)]
                .sink
                .release(world, &self.ids, local);
        }
        if let Ok(entity) = world.get_entity_mut(local) {
            entity.despawn();
        }
    }

    fn set_resource(&mut self, world: &mut World, (kind, value): Part<'_>) {
        self.resources.retain(|&other| other != kind);
        self.resources.extend(value.map(|_| kind));
        self.set(world, (Entity::PLACEHOLDER, kind), value);
    }

    /// If `is_whole`, the entity loses the kinds that are not among `parts`.
    fn set_parts(&mut self, world: &mut World, index: u32, parts: &[Part<'_>], is_whole: bool) {
        let Some(Shown { local, kinds, .. }) = self.ids.shown.get_mut(&index) else {
            return;
        };
        let local = *local;
        let mut lost = SmallVec::<[Kind; 8]>::new();
        if is_whole {
            lost = std::mem::take(kinds);
            lost.retain(|kind| parts.iter().all(|part| part.0 != *kind));
        }
        for &(kind, value) in parts {
            match (kinds.binary_search(&kind), value) {
                (Err(place), Some(_)) => kinds.insert(place, kind),
                (Ok(place), None) => _ = kinds.remove(place),
                _ => {}
            }
        }
        let removals = lost.into_iter().map(|kind| (kind, None));
        for (kind, value) in removals.chain(parts.iter().copied()) {
            self.set(world, (local, kind), value);
        }
    }

    fn set(&mut self, world: &mut World, place: Place, value: Option<Encoded<'_>>) {
        let (local, kind) = place;
        let Some(value) = value else {
            self.references.forget(place);
            return self.sinks.get(kind).remove(world, local);
        };
        // The insert brings these lists along, with defaults in their other fields.
        let kinds = &self.sinks.kinds;
        let required = kinds[usize::from(kind)].required.iter().copied();
        let new_lists: SmallVec<[Kind; 2]> = required
            .filter(|&list| kinds[usize::from(list)].sink.is_waiting(world, local))
            .collect();
        let sink = self.sinks.get(kind);
        let mut mapper = Mapper {
            ids: &self.ids,
            named: SmallVec::new(),
        };
        sink.put(world, local, value, &mut mapper);
        if mapper.named.is_empty() && !sink.is_always_kept() {
            self.references.forget(place);
        } else {
            self.references.keep(place, value, mapper.named);
        }
        self.remove_unsent_requirements(world, place);
        for list in new_lists {
            self.put_again(world, (local, list));
        }
    }

    /// An insert brings along what the type requires, which the server's entity may have lost since.
    fn remove_unsent_requirements(&mut self, world: &mut World, (local, kind): Place) {
        for position in 0..self.sinks.kinds[usize::from(kind)].required.len() {
            let required = self.sinks.kinds[usize::from(kind)].required[position];
            let remote = self.ids.remote.get(&local);
            let shown = remote.map(|remote| &self.ids.shown[&remote.index_u32()]);
            if shown.is_some_and(|shown| !shown.kinds.contains(&required)) {
                self.sinks.get(required).remove(world, local);
            }
        }
    }

    fn put_again(&mut self, world: &mut World, place: Place) {
        if let Some(kept) = self.references.get(place).cloned() {
            self.set(world, place, Some(kept.value()));
        }
    }

    fn finish_links(&mut self, world: &mut World, partial: Option<usize>) {
        for position in 0..self.sinks.links.len() {
            let (link, list) = (self.sinks.links[position], self.sinks.links[position] + 1);
            for source in self.sinks.get(link).take_dropped(partial) {
                self.put_again(world, (source, link));
            }
            for target in self.sinks.get(link).finish(world, partial) {
                self.put_again(world, (target, list));
                self.remove_unsent_requirements(world, (target, list));
            }
        }
    }
}
