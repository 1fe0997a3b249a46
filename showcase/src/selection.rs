//! Picking a building or a vehicle, through the spatial indexes.

use pagemark::all::*;

use crate::{
    City,
    components::{Building, Kind, Look, Lot, Pose, Route, Selected},
    districts::Census,
    geometry::{Area, Bounds, Point, cell_of},
    sprites,
    words::counted,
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
            let (floors, census) = (building.floors, Census::of(building));
            let detail = match building.kind {
                Kind::Tree => format!("{} metres high", 4 * u32::from(floors)),
                _ => format!(
                    "{}, {}, {}",
                    counted(floors.into(), "floor"),
                    counted(census.residents as usize, "resident"),
                    counted(census.jobs as usize, "job")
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
