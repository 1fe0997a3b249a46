//! A plain model of what deeds do.

use super::{
    edit::{Edit, WIZARD},
    society::{Badge, Deed, Likes, Pin, Sash, Tally},
    store::{Store, now},
};
use crate::values::KINDS;
use pagemark::all::*;
use std::collections::{BTreeMap, BTreeSet};

/// One relationship.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub targets: BTreeMap<Entity, Entity>,
    /// None is empty.
    sources: BTreeMap<Entity, Vec<Entity>>,
}

impl Links {
    fn of<R: Relationship>(world: &World) -> Self {
        let mut links = Self::default();
        for it in world.iter_entities() {
            let list = it.get::<R::RelationshipTarget>();
            (links.targets).extend(it.get::<R>().map(|link| (it.id(), link.get())));
            (links.sources).extend(list.map(|list| (it.id(), list.iter().collect())));
        }
        links
    }

    fn set(&mut self, source: Entity, target: Option<Entity>) {
        if let Some(old) = self.targets.remove(&source) {
            let list = self.sources.get_mut(&old).unwrap();
            list.retain(|&it| it != source);
            if list.is_empty() {
                self.sources.remove(&old);
            }
        }
        if let Some(target) = target {
            self.targets.insert(source, target);
            self.sources.entry(target).or_default().push(source);
        }
    }

    /// Ends the entity's links both ways, and returns its sources.
    fn cut(&mut self, entity: Entity) -> Vec<Entity> {
        self.set(entity, None);
        let sources = self.sources.remove(&entity).unwrap_or_default();
        sources.iter().for_each(|it| _ = self.targets.remove(it));
        sources
    }

    /// The entity, and then its ancestors.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |it| self.targets.get(it).copied())
    }
}

#[derive(Clone, Default)]
pub struct Ties {
    pub family: Links,
    likes: Links,
    pub badges: BTreeMap<Entity, u8>,
    /// When each entity last got or lost a badge.
    pub badge_edits: BTreeMap<Entity, u64>,
    pub disabled: BTreeSet<Entity>,
    /// Each with its target, unless it is global.
    observers: BTreeMap<Entity, Option<Entity>>,
    heard: u64,
}

impl Ties {
    fn wear(&mut self, entity: Entity, badge: Option<u8>) {
        if self.badges.remove(&entity).or(badge).is_some() {
            self.badge_edits.insert(entity, now());
        }
        if let Some(badge) = badge {
            self.badges.insert(entity, badge);
            let hears = |target: &&Option<Entity>| target.is_none_or(|it| it == entity);
            self.heard += self.observers.values().filter(hears).count() as u64;
        }
    }

    /// Forgets an entity, and returns those that are despawned with it.
    pub fn bury(&mut self, entity: Entity) -> Vec<Entity> {
        self.wear(entity, None);
        self.disabled.remove(&entity);
        self.likes.cut(entity);
        self.observers.remove(&entity);
        let own = self.observers.iter().filter(|it| *it.1 == Some(entity));
        let mut doomed = Vec::from_iter(own.map(|(observer, _)| *observer));
        doomed.extend(self.family.cut(entity));
        doomed
    }

    pub fn check(&self, world: &World) {
        assert_eq!(Links::of::<ChildOf>(world), self.family);
        assert_eq!(Links::of::<Likes>(world), self.likes);
        for it in world.iter_entities() {
            let (entity, badge) = (it.id(), self.badges.get(&it.id()).copied());
            assert_eq!(it.get::<Badge>().map(|it| it.0), badge, "{entity:?}");
            let dress = [it.contains::<Sash>(), it.contains::<Pin>()];
            assert_eq!(dress, [badge.is_some(); 2], "{entity:?}");
            assert_eq!(it.contains::<Disabled>(), self.disabled.contains(&entity));
            let is_observer = self.observers.contains_key(&entity);
            assert_eq!(it.contains::<Observer>(), is_observer);
        }
        let worn = self.badges.values().copied().map(u64::from).sum();
        let heard = self.heard;
        assert_eq!(*world.resource::<Tally>(), Tally { worn, heard });
    }
}

impl Store {
    pub fn is_enabled(&self, entity: Entity) -> bool {
        !self.ties.disabled.contains(&entity)
    }

    pub(super) fn apply_deed(&mut self, entity: Entity, deed: Deed) {
        let (ties, is_alive) = (&mut self.ties, |it: &Entity| self.alive.contains_key(it));
        match deed {
            Deed::Observe(is_own, observer) if !is_own || is_alive(&entity) => {
                ties.observers.insert(observer, is_own.then_some(entity));
                assert!(self.alive.insert(observer, None).is_none());
            }
            _ if !is_alive(&entity) => {}
            Deed::Observe(..) => unreachable!("its target lives"),
            Deed::Follow(parent) => {
                let is_no_cycle = |&it: &Entity| ties.family.lineage(it).all(|it| it != entity);
                let parent = parent.filter(is_alive).filter(is_no_cycle);
                ties.family.set(entity, parent);
            }
            Deed::Like(idol) => {
                let idol = idol.filter(|it| is_alive(it) && *it != entity);
                ties.likes.set(entity, idol);
            }
            Deed::Favour(child) => {
                self.apply_deed(child, Deed::Follow(Some(entity)));
                let list = self.ties.family.sources.get_mut(&entity);
                if let Some(list) = list.filter(|list| list.last() == Some(&child)) {
                    list.rotate_right(1);
                }
            }
            Deed::SortChildren => {
                if let Some(list) = ties.family.sources.get_mut(&entity) {
                    list.sort_by(|a, b| b.cmp(a));
                }
            }
            Deed::Wear(badge) => ties.wear(entity, badge),
            Deed::Promote => {
                let badge = ties.badges.get(&entity).map(|it| it.wrapping_add(1));
                ties.wear(entity, badge);
            }
            Deed::Renew(kind, value) => {
                if let Some(row) = self.rows[kind].get_mut(&entity) {
                    row.renew(kind, value);
                }
            }
            Deed::Disable(true) => _ = ties.disabled.insert(entity),
            Deed::Disable(false) => _ = ties.disabled.remove(&entity),
            Deed::Clone(clone) => self.clone_entity(entity, clone),
        }
    }

    fn clone_entity(&mut self, original: Entity, clone: Entity) {
        assert!(self.alive.insert(clone, None).is_none());
        let ties = &self.ties;
        let deeds = [
            Deed::Follow(ties.family.targets.get(&original).copied()),
            Deed::Like(ties.likes.targets.get(&original).copied()),
            Deed::Wear(ties.badges.get(&original).copied()),
            Deed::Disable(!self.is_enabled(original)),
        ];
        let mut edits = Vec::from(deeds.map(|deed| Edit::Deed(clone, deed)));
        for kind in 0..KINDS {
            let row = self.rows[kind].get(&original);
            edits.extend(row.map(|row| Edit::Insert(clone, kind, row.value())));
        }
        // No other actor component is `Clone`.
        let part = self.alive[&original].filter(|part| part.role == WIZARD);
        edits.extend(part.map(|_| Edit::Cast(clone, Some(WIZARD))));
        self.apply(&edits);
    }
}
