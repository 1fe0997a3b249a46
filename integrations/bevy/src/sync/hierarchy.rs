//! Links each twin to the twin of its parent.

use std::mem;

use bevy_ecs::prelude::*;
use pagemark::all as pm;

use super::{ALWAYS_VALID, siblings::SiblingOrder};
use crate::{Twin, Twins, twins};

type Changes<T, F> = pm::QueryChanges<'static, 'static, &'static T, F>;

/// A source and its parent.
type Link = (pm::Entity, Option<pm::Entity>);

pub(super) struct Hierarchy<F: pm::ChangesFilter + 'static> {
    reader: pm::SystemState<(Changes<pm::ChildOf, F>, Changes<pm::Children, F>)>,
    /// The sources whose twins may have the wrong parent, as `reader` saw them. A link that an observer makes
    /// later in the sync may be gone by the next, and `reader` would then tell nothing of it.
    to_link: Vec<Link>,
    /// The twins whose children may be in the wrong order.
    to_sort: Vec<Entity>,
    order: SiblingOrder,
}

impl<F: pm::ChangesFilter + 'static> Hierarchy<F> {
    pub fn new(simulation: &mut pm::World) -> Self {
        Self {
            reader: pm::SystemState::new(simulation),
            to_link: Vec::new(),
            to_sort: Vec::new(),
            order: SiblingOrder::default(),
        }
    }

    /// Notes what changed. `twins` has those that stay, and `arriving` the sources that will get a new one.
    pub fn read(&mut self, simulation: &pm::World, twins: &Twins, arriving: &[pm::Entity]) {
        let (links, lists) = self.reader.get(simulation).expect(ALWAYS_VALID);
        let stays = |source: &pm::Entity| twins.get(*source).is_some();

        let relinked = links.entered().chain(links.updated()).map(|(it, _)| it);
        let mut sources = Vec::from_iter(relinked.chain(links.left()).filter(stays));
        sources.extend(arriving);
        for &parent in arriving {
            let children = simulation.get::<pm::Children>(parent).into_iter().flatten();
            sources.extend(children.copied().filter(stays));
        }
        sources.sort_unstable();
        sources.dedup();
        let parent_of = |source| simulation.get(source).map(pm::ChildOf::parent);
        self.to_link = sources.into_iter().map(|it| (it, parent_of(it))).collect();
        (self.to_sort).extend(lists.updated().filter_map(|(it, _)| twins.get(it)));
    }

    pub fn apply(&mut self, world: &mut World) {
        let mut to_sort = mem::take(&mut self.to_sort);
        let moves = moves(world, mem::take(&mut self.to_link));
        // Every old link goes before a new one comes, so that no observer meets a cycle when links swap direction.
        let children = moves.iter().map(|&(child, _)| child);
        let linked = Vec::from_iter(children.filter(|&it| world.get::<ChildOf>(it).is_some()));
        twins::unlink(world, &linked);
        for (child, parent) in moves {
            if let Some(parent) = parent.filter(|&it| world.get_entity(it).is_ok())
                && let Ok(mut child) = world.get_entity_mut(child)
            {
                child.insert(ChildOf(parent));
                to_sort.push(parent);
            }
        }
        to_sort.sort_unstable();
        to_sort.dedup();
        for parent in to_sort {
            self.order.sort_children(world, parent);
        }
    }
}

/// Those twins of `links` that have the wrong parent, each with the right one.
fn moves(world: &World, links: Vec<Link>) -> Vec<(Entity, Option<Entity>)> {
    let twins = world.resource::<Twins>();
    let move_of = |(source, parent): Link| {
        let twin = twins.get(source)?;
        let wanted = parent.and_then(|it| twins.get(it));
        // A twin that would be a root may keep a parent that is Bevy's own.
        let present = (world.get::<ChildOf>(twin).map(ChildOf::parent))
            .filter(|&parent| world.get::<Twin>(parent).is_some());
        (present != wanted).then_some((twin, wanted))
    };
    links.into_iter().filter_map(move_of).collect()
}
