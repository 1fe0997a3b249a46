//! Puts twins in the order of their sources, without a pass over the siblings that have no twin.

use bevy_ecs::prelude::*;
use pagemark::all as pm;

use crate::{Simulation, Twin};

/// A list up to this long is simply searched.
const SHORT: usize = 64;

#[derive(Default)]
pub(super) struct SiblingOrder {
    /// By entity index, where each child of a long list was last seen. They are checked before they are believed.
    hints: Vec<u32>,
    /// The steps of searches that no renewal of hints has yet made up for.
    steps: usize,
}

impl SiblingOrder {
    /// Sorts the twins among the children of the twin `parent`. Bevy's own children keep their places.
    pub fn sort_children(&mut self, world: &mut World, parent: Entity) {
        if let Some(sorted) = self.sorted_children(world, parent)
            && let Some(mut children) = world.get_mut::<Children>(parent)
        {
            // These are the same entities, so both sides of the relationship still agree.
            *children.collection_mut_risky() = sorted;
        }
    }

    /// `None` if they are in order.
    fn sorted_children(&mut self, world: &World, parent: Entity) -> Option<Vec<Entity>> {
        let children: &[Entity] = world.get::<Children>(parent).filter(|it| it.len() > 1)?;
        let simulation = world.get_resource::<Simulation>()?;
        let source = world.get::<Twin>(parent)?.source();
        let list: &[pm::Entity] = simulation.get::<pm::Children>(source)?;

        // For each twin, its place among its source's siblings and its place in `children`.
        let mut places = Vec::new();
        for (slot, &child) in children.iter().enumerate() {
            if let Some(child) = world.get::<Twin>(child).map(Twin::source)
                && (simulation.get::<pm::ChildOf>(child)).is_some_and(|it| it.parent() == source)
            {
                places.push((self.find(list, child), slot));
            }
        }
        if places.is_sorted() {
            return None;
        }
        let slots = Vec::from_iter(places.iter().map(|&(_, slot)| slot));
        places.sort();
        let mut sorted = children.to_vec();
        for (to, (_, from)) in slots.into_iter().zip(places) {
            sorted[to] = children[from];
        }
        Some(sorted)
    }

    /// The place of `child`, which is in `list`. Edits move a child only a little, and new ones are at the end,
    /// so it looks outwards from the hint and back from the end.
    fn find(&mut self, list: &[pm::Entity], child: pm::Entity) -> usize {
        if list.len() <= SHORT {
            return list.iter().take_while(|&&it| it != child).count();
        }
        // A pass over the list is made only once searches have cost as much.
        if self.steps >= list.len() {
            self.steps -= list.len();
            for (place, &sibling) in (0..).zip(list) {
                *self.hint(sibling) = place;
            }
        }
        let (hint, last) = (*self.hint(child) as usize, list.len() - 1);
        for distance in 0..list.len() {
            let tries = [
                hint.wrapping_sub(distance),
                hint + distance,
                last - distance,
            ];
            if let Some(&place) = tries.iter().find(|&&it| list.get(it) == Some(&child)) {
                self.steps += distance;
                *self.hint(child) = place as u32;
                return place;
            }
        }
        list.len()
    }

    fn hint(&mut self, child: pm::Entity) -> &mut u32 {
        if child.index() >= self.hints.len() {
            self.hints.resize(child.index() + 1, 0);
        }
        &mut self.hints[child.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_of_a_long_list_takes_as_many_steps_as_the_child_has_moved() {
        let mut list = Vec::from_iter((0..10_000).filter_map(pm::Entity::from_raw_u32));
        let mut order = SiblingOrder::default();
        let mut steps_after = |list: &[pm::Entity], place: usize| {
            assert_eq!(order.find(list, list[place]), place);
            order.steps
        };
        let unhinted = [4_000, 3_000, 3_001].map(|place| steps_after(&list, place));
        assert_eq!(unhinted, [4_000, 7_000, 10_001]);
        assert_eq!(steps_after(&list, 5_000), 1, "the hints were renewed");

        list.drain(..3);
        list.extend(pm::Entity::from_raw_u32(20_000));
        assert_eq!(steps_after(&list, 6_000), 1 + 3);
        assert_eq!(steps_after(&list, list.len() - 1), 1 + 3);
    }
}
