//! The render list: what is in view, found by `in_rect`, as quads in the order of painting.

use pagemark::all::*;

pub use crate::sprites::Quad;
use crate::{
    components::{Building, Look, Lot, Pose, Route},
    geometry::Bounds,
    palette, sprites,
    terrain::Terrain,
};

/// How much is drawn. It goes by the cells in view, which bounds a frame's work on any screen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Detail {
    /// Down to windows and road markings.
    Street,
    /// Each building and each part of a vehicle.
    Blocks,
    /// No quads: the [map](crate::map), with a dot for each vehicle.
    #[default]
    Map,
}

impl Detail {
    fn of(view: Bounds) -> Self {
        let [width, height] = view.size();
        match width * height {
            ..7_000.0 => Self::Street,
            ..26_000.0 => Self::Blocks,
            _ => Self::Map,
        }
    }
}

/// How many entities changed since the frame before, anywhere in the city.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Changes {
    /// Vehicles and their parts.
    pub moved: usize,
    /// Buildings whose floors were written. An id that went and came back within the frame counts too.
    pub altered: usize,
    /// Buildings that came.
    pub built: usize,
    /// Buildings that went.
    pub demolished: usize,
}

/// One frame.
#[derive(Resource, Default)]
#[resource(unsaved)]
pub struct Scene {
    /// The part of the city that is shown.
    pub view: Bounds,
    /// What suits that view.
    pub detail: Detail,
    /// From back to front.
    pub quads: Vec<Quad>,
    /// The buildings that have quads, from north to south.
    pub buildings: Vec<(Lot, Building)>,
    /// The vehicles in view, or just outside it.
    pub vehicles: Vec<Pose>,
    /// What this frame had to catch up with.
    pub changes: Changes,
}

pub(crate) fn count_changes(
    buildings: QueryChanges<&Building>,
    moved: Query<(), Changed<Pose>>,
    mut scene: ResMut<Scene>,
) {
    scene.changes = Changes {
        moved: moved.count(),
        altered: buildings.updated().count(),
        built: buildings.entered().count(),
        demolished: buildings.left().count(),
    };
}

pub(crate) fn compose(
    terrain: Res<Terrain>,
    lots: Index<Lot>,
    traffic: Index<Pose, With<Route>>,
    buildings: Query<(&Lot, &Building)>,
    looks: Query<(&Pose, &Look)>,
    parts: Query<&Children>,
    scene: ResMut<Scene>,
) {
    let scene = scene.into_inner();
    scene.detail = Detail::of(scene.view);
    scene.quads.clear();
    scene.buildings.clear();
    scene.vehicles.clear();

    let area = scene.view.area().grown(sprites::OVERHANG);
    let Bounds { min, max } = area.bounds();
    let vehicles: Vec<_> = traffic.by_at().in_rect(min, max).collect();
    let poses = looks.iter_many(&vehicles).unwrapped();
    scene.vehicles.extend(poses.map(|(pose, _)| *pose));
    if scene.detail == Detail::Map {
        return;
    }

    let (quads, is_close) = (&mut scene.quads, scene.detail == Detail::Street);
    for (block, zone) in terrain.blocks_in(area) {
        quads.push(Quad::flat(block.bounds(), palette::of_zone(zone)));
    }
    for road in terrain.roads_in(area) {
        sprites::road(quads, road, is_close);
    }
    for vehicle in vehicles {
        let whole = [vehicle].into_iter().chain(parts.iter_descendants(vehicle));
        for (pose, look) in looks.iter_many(whole).unwrapped() {
            sprites::vehicle_part(quads, pose, *look);
        }
    }

    let found = buildings.iter_many(lots.by_at().in_rect(area.min, area.max));
    scene
        .buildings
        .extend(found.unwrapped().map(|(lot, building)| (*lot, *building)));
    scene
        .buildings
        .sort_unstable_by_key(|(lot, _)| (lot.at[1], lot.at[0]));
    for (lot, building) in &scene.buildings {
        sprites::building(quads, lot.at, *building, is_close);
    }
}
