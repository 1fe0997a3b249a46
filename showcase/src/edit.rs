//! What the player can do to the city. An edit is plain spawns or despawns, and then a checkpoint.

use std::collections::HashSet;

use pagemark::all::*;

use crate::{
    City, Selection,
    components::{Clock, Kind, Lot},
    districts, generate,
    geometry::Area,
    terrain::Terrain,
    words::counted,
};

impl City {
    /// Builds on each free lot of an area, and returns on how many.
    pub fn build(&mut self, kind: Kind, area: Area) -> usize {
        let world = &self.world;
        let terrain = world.resource::<Terrain>();
        let taken: HashSet<_> = self.lots_in(area).map(|(_, lot)| lot.at).collect();
        let clock = world.resource::<Clock>();
        let mut rng = clock.chance(world.entity_count().into());
        let new: Vec<_> = (area.within(terrain.area()).cells())
            .filter(|at| terrain.is_lot(*at) && !taken.contains(at))
            .map(|at| districts::lot(terrain, at))
            .map(|lot| (lot, generate::building(kind, &mut rng)))
            .collect();
        self.edit("build", new.len(), kind.name(), |world| {
            world.spawn_batch(new);
        })
    }

    /// Clears each lot of an area, and returns how many had something on them.
    pub fn demolish(&mut self, area: Area) -> usize {
        let doomed: Vec<_> = self.lots_in(area).map(|(entity, _)| entity).collect();
        self.edit("clear", doomed.len(), "lot", |world| {
            world.despawn_batch(doomed);
        })
    }

    /// Returns whether anything was selected. A vehicle takes its parts along.
    pub fn demolish_selection(&mut self) -> bool {
        let Some(Selection { entity, name, .. }) = self.selection() else {
            return false;
        };
        self.edit("remove", 1, name, |world| {
            world.despawn(entity);
        });
        true
    }

    /// An edit of nothing is not recorded, and so leaves what could be redone.
    fn edit(
        &mut self,
        verb: &str,
        count: usize,
        noun: &str,
        apply: impl FnOnce(&mut World),
    ) -> usize {
        if count > 0 {
            self.history.catch_up(&mut self.world);
            apply(&mut self.world);
            let label = format!("{verb} {}", counted(count, noun));
            self.history.record(&mut self.world, Some(label));
        }
        count
    }

    pub(crate) fn lots_in(&self, area: Area) -> impl Iterator<Item = (Entity, &Lot)> {
        let lots = self.world.index::<Lot>();
        let found = lots.by_at().in_rect(area.min, area.max);
        found.filter_map(|entity| Some((entity, self.world.get(entity)?)))
    }
}
