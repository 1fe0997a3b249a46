//! All that the city keeps up from changes, worked out again by plain loops.

use pagemark::all::*;
use pagemark_city::{City, components::*, districts::Census, geometry::Area, scene::Detail};

/// All that the simulation and the player can alter, in the order of iteration.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub tick: u64,
    pub entities: usize,
    pub buildings: Vec<(Entity, Lot, Building)>,
    pub vehicles: Vec<(Entity, Route, Offset)>,
}

pub fn state(city: &City) -> State {
    let world = city.world();
    let mut buildings = world.query::<(Entity, &Lot, &Building)>();
    let mut vehicles = world.query::<(Entity, &Route, &Offset)>();
    State {
        tick: city.now(),
        entities: world.entity_count() as usize,
        buildings: buildings
            .iter(world)
            .map(|(id, a, b)| (id, *a, *b))
            .collect(),
        vehicles: vehicles
            .iter(world)
            .map(|(id, a, b)| (id, *a, *b))
            .collect(),
    }
}

/// Call it after a `draw`.
pub fn check_derived_data(city: &City) {
    let state = state(city);
    check_totals(city, &state);
    check_poses(city.world());
    check_scene(city, &state);
}

fn has(area: Area, cell: [i32; 2]) -> bool {
    (0..2).all(|axis| area.min[axis] <= cell[axis] && cell[axis] <= area.max[axis])
}

fn check_totals(city: &City, state: &State) {
    for district in city.districts() {
        let inside = state
            .buildings
            .iter()
            .filter(|(_, lot, _)| has(district.area, lot.at));
        let parts = inside.map(|(_, _, building)| Census::of(building));
        let sum = parts.fold(Census::default(), |sum, part| Census::combine(&sum, &part));
        assert_eq!(district.census, sum, "{}", district.name);
    }
}

fn check_poses(world: &World) {
    let mut placed = world.query::<(&Offset, &Pose, Option<&ChildOf>)>();
    for (offset, pose, vehicle) in placed.iter(world) {
        let (at, facing) = match vehicle.map(|it| world.get::<Offset>(it.parent()).unwrap()) {
            // Every part lies on its vehicle's axis.
            Some(it) => (
                [0, 1].map(|axis| it.at[axis] + it.facing[axis] * offset.at[0]),
                it.facing,
            ),
            None => (offset.at, offset.facing),
        };
        assert_eq!(*pose, Pose { at, facing });
    }
}

fn check_scene(city: &City, state: &State) {
    let scene = city.scene();
    let area = scene.view.area().grown(2);
    let mut vehicles = state.vehicles.clone();
    vehicles.sort_by_key(|(id, ..)| *id);
    let places = vehicles
        .iter()
        .map(|(.., offset)| offset.at)
        .filter(|&at| area.bounds().contains(at));
    assert!(places.eq(scene.vehicles.iter().map(|pose| pose.at)));

    let mut buildings: Vec<_> = state
        .buildings
        .iter()
        .map(|&(_, lot, it)| (lot, it))
        .collect();
    buildings.retain(|(lot, _)| scene.detail != Detail::Map && has(area, lot.at));
    buildings.sort_by_key(|(lot, _)| [lot.at[1], lot.at[0]]);
    assert_eq!(scene.buildings, buildings);
}

/// Compares the map and the quads with those of a copy that has just been painted from nothing.
pub fn check_picture(city: &City) {
    let mut fresh = crate::small_city(0);
    fresh.load(&city.save().unwrap()).unwrap();
    fresh.draw(city.scene().view);
    assert!(
        city.map().levels == fresh.map().levels,
        "the map is out of date"
    );
    assert!(
        city.scene().quads == fresh.scene().quads,
        "the quads differ"
    );
}
