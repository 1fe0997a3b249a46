//! What the player can do to the city. An edit is plain spawns or despawns, and then a checkpoint.

use std::collections::HashSet;

use pagemark::all::*;

use crate::{
    City,
    components::{Building, Clock, Kind, Look, Lot, Pose, Route, Selected},
    districts::{self, Census},
    generate,
    geometry::{Area, Bounds, Point, cell_of},
    sprites,
    terrain::Terrain,
};

/// How near to a vehicle a click must be.
const VEHICLE_REACH: f32 = 0.8;

/// The selected building or vehicle.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// It has [`Selected`].
    pub entity: Entity,
    /// What it is, in lower case.
    pub name: &'static str,
    /// A line about it.
    pub detail: String,
    /// Where it is drawn.
    pub bounds: Bounds,
}

impl City {
    /// Builds on each free lot of an area, and returns on how many.
    pub fn build(&mut self, kind: Kind, area: Area) -> usize {
        let world = &self.world;
        let terrain = world.resource::<Terrain>();
        let taken: HashSet<_> = self.lots_in(area).map(|(_, lot)| lot.at).collect();
        let mut rng = world
            .resource::<Clock>()
            .chance(world.entity_count().into());
        let new: Vec<_> = (area.within(terrain.area()).cells())
            .filter(|at| terrain.is_lot(*at) && !taken.contains(at))
            .map(|at| {
                (
                    districts::lot(terrain, at),
                    generate::building(kind, &mut rng),
                )
            })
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

    /// Selects what was last drawn at a point, or nothing.
    pub fn select(&mut self, point: Point) {
        self.deselect();
        if let Some(entity) = self.building_at(point).or_else(|| self.vehicle_at(point)) {
            self.world.entity_mut(entity).insert(Selected);
        }
    }

    /// Selects nothing.
    pub fn deselect(&mut self) {
        if let Some(Selection { entity, .. }) = self.selection() {
            self.world.entity_mut(entity).remove::<Selected>();
        }
    }

    /// What is selected.
    pub fn selection(&self) -> Option<Selection> {
        let world = &self.world;
        let mut selected = world.query_filtered::<Entity, With<Selected>>();
        let entity = selected.iter(world).next()?;
        if let Some(building) = world.get::<Building>(entity) {
            let (
                floors,
                Census {
                    residents, jobs, ..
                },
            ) = (building.floors, Census::of(building));
            let detail = match building.kind {
                Kind::Tree => format!("{} metres high", 4 * u32::from(floors)),
                _ => format!(
                    "{}, {}, {}",
                    counted(floors.into(), "floor"),
                    counted(residents as usize, "resident"),
                    counted(jobs as usize, "job")
                ),
            };
            let bounds = sprites::outline(world.get::<Lot>(entity)?.at, *building);
            return Some(Selection {
                entity,
                name: building.kind.name(),
                detail,
                bounds,
            });
        }
        let is_lorry = matches!(world.get::<Look>(entity)?, Look::Lorry(_));
        let parts = world.get::<Children>(entity)?.len();
        Some(Selection {
            entity,
            name: if is_lorry { "lorry" } else { "car" },
            detail: format!("{} attached", counted(parts, "part")),
            bounds: Bounds::around(world.get::<Pose>(entity)?.at, [VEHICLE_REACH; 2]),
        })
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

    fn lots_in(&self, area: Area) -> impl Iterator<Item = (Entity, &Lot)> {
        let found = self
            .world
            .index::<Lot>()
            .by_at()
            .in_rect(area.min, area.max);
        found.filter_map(|entity| Some((entity, self.world.get(entity)?)))
    }

    /// A tall building hides the lots to its north, so the southernmost one wins.
    fn building_at(&self, point: Point) -> Option<Entity> {
        let covers_point = |&(entity, lot): &(Entity, &Lot)| {
            let building = self.world.get::<Building>(entity);
            building.is_some_and(|&it| sprites::outline(lot.at, it).contains(point))
        };
        let near = Area::between(cell_of(point), cell_of(point)).grown(sprites::OVERHANG);
        let (entity, _) = self
            .lots_in(near)
            .filter(covers_point)
            .max_by_key(|(_, lot)| lot.at[1])?;
        Some(entity)
    }

    fn vehicle_at(&self, point: Point) -> Option<Entity> {
        let vehicles = self.world.index_filtered::<Pose, With<Route>, Declared>();
        let nearest = vehicles.by_at().nearest(point, 1).next()?;
        let reach = Bounds::around(self.world.get::<Pose>(nearest)?.at, [VEHICLE_REACH; 2]);
        reach.contains(point).then_some(nearest)
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
