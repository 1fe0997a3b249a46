//! Founds a city: an island with a river, filled from the middle until it has enough entities.

use std::{collections::HashSet, iter};

use fastrand::Rng;
use pagemark::all::*;

use crate::{
    components::{Building, Clock, Kind, Look, Offset, Route},
    districts,
    geometry::{Area, Cell, Point, cell_of},
    palette::{PAINTS, quirks},
    simulation::WAVES,
    terrain::{Terrain, Zone, cells_of},
};

/// On average over the whole map, of which about half is sea.
const ENTITIES_PER_BLOCK: f32 = 16.0;
const ENTITIES_PER_VEHICLE: usize = 100;

pub fn world(entities: usize, seed: u64) -> World {
    let mut rng = Rng::with_seed(seed);
    let blocks = (entities as f32 / ENTITIES_PER_BLOCK).sqrt() as i32 + 4;
    let planner = Planner {
        blocks,
        origin: [(); 2].map(|()| rng.f32() * 1_000.0),
    };
    let zones = vec![Zone::Sea; (blocks * blocks) as usize];
    let mut terrain = Terrain { blocks, zones };

    // A vehicle and its two parts are three entities.
    let vehicles = entities / ENTITIES_PER_VEHICLE;
    let wanted = entities - 3 * vehicles;
    let (mut buildings, mut streets) = (Vec::new(), Vec::new());
    for block in planner.blocks_from_the_middle() {
        let (zone, usual) = planner.plan(block, &mut rng);
        terrain.zones[(block[1] * blocks + block[0]) as usize] = zone;
        streets.extend((zone == Zone::Streets).then_some(block));
        for at in cells_of(block).cells().filter(|&at| terrain.is_lot(at)) {
            let building = choose_building(at, block, usual, &mut rng);
            buildings.extend(building.map(|it| (districts::lot(&terrain, at), it)));
        }
        if buildings.len() >= wanted {
            break;
        }
    }
    buildings.truncate(wanted);

    let mut world = World::new();
    world.spawn_batch(buildings);
    for route in routes(vehicles, &streets, &terrain, &mut rng) {
        world.spawn(vehicle(route, &mut rng));
    }
    world.insert_resource(terrain);
    world.insert_resource(Clock { tick: 0, seed });
    world
}

/// A building of any height that suits its kind.
pub fn building(kind: Kind, rng: &mut Rng) -> Building {
    let floors = rng.u8(kind.floors()).min(rng.u8(kind.floors()));
    Building { kind, floors }
}

/// Buildings line the streets, and leave room for gardens behind them.
fn choose_building(at: Cell, block: Cell, usual: Kind, rng: &mut Rng) -> Option<Building> {
    let is_garden = cells_of(block)
        .grown(-2)
        .bounds()
        .contains(at.map(|it| it as f32 + 0.5));
    let kind = match (is_garden, rng.u8(..100), usual) {
        (true, ..22, _) | (false, ..5, _) => return None,
        (true, ..62, _) => Kind::Tree,
        (_, 84.., Kind::Tower) | (false, 96.., Kind::Home) => Kind::Shop,
        (_, 78.., Kind::Shop) => Kind::Home,
        _ => usual,
    };
    Some(building(kind, rng))
}

/// Each on the road to the north of a block. Traffic is thickest in the middle.
fn routes(count: usize, streets: &[Cell], terrain: &Terrain, rng: &mut Rng) -> Vec<Route> {
    let (mut taken, mut claimed) = (HashSet::new(), HashSet::new());
    let attempts = iter::repeat_with(|| {
        let rank = rng.f32() * (0.01 + 0.99 * rng.f32()) * streets.len() as f32;
        let [x, y] = *streets.get(rank as usize)?;
        let (junction, heading) = if rng.bool() {
            ([x + 1, y], [1, 0])
        } else {
            ([x, y], [-1, 0])
        };
        let mut route = Route {
            junction,
            heading,
            turn: 0,
            wave: rng.u8(..WAVES),
        };
        taken.insert((junction, route.wave)).then(|| {
            route.choose_turn(terrain, &mut claimed, rng);
            route
        })
    });
    attempts.take(20 * count).flatten().take(count).collect()
}

/// A car or a lorry, with its parts.
fn vehicle(route: Route, rng: &mut Rng) -> impl Bundle + use<> {
    let part = |look, ahead| {
        let (at, facing) = ([ahead, 0.0], [1.0, 0.0]);
        (look, Offset { at, facing })
    };
    let paint = PAINTS[usize::from(rng.u8(..PAINTS.len() as u8))];
    let (look, load) = match rng.u8(..5) {
        0 => (Look::Lorry(paint), part(Look::Trailer, -0.72)),
        _ => (Look::Car(paint), part(Look::Cabin, -0.05)),
    };
    (
        look,
        route,
        route.offset(0),
        children![load, part(Look::Headlights, 0.95)],
    )
}

/// Decides what goes where, on a map that reaches from -1 to 1.
struct Planner {
    blocks: i32,
    /// Where in the noise this city lies.
    origin: Point,
}

impl Planner {
    fn place(&self, block: Cell) -> Point {
        block.map(|it| (2 * it + 1) as f32 / self.blocks as f32 - 1.0)
    }

    fn blocks_from_the_middle(&self) -> Vec<Cell> {
        let mut blocks: Vec<_> = Area::between([1; 2], [self.blocks - 2; 2])
            .cells()
            .collect();
        blocks.sort_by_cached_key(|&block| {
            let at @ [x, y] = self.place(block);
            let coast = 0.4 * self.noise(at, 2.6)
                + 0.16 * self.noise(at, 7.0)
                + 0.05 * self.noise(at, 19.0);
            (x.hypot(y) * (1.0 + coast) * 1e6) as u32
        });
        blocks
    }

    /// A block's ground, and the kind of most of its buildings.
    fn plan(&self, block: Cell, rng: &mut Rng) -> (Zone, Kind) {
        let at @ [x, y] = self.place(block);
        let distance = x.hypot(y);
        let river = 0.024 + 0.2 * (3.0 * x).sin() - 0.05 * (10.0 * x).sin();
        if (y - river).abs() < 0.007 + 0.04 * x * x {
            return (Zone::River, Kind::Tree);
        }
        let green = self.noise(at, 8.0) + 0.3 * self.noise(at, 23.0) + 0.4 * distance;
        if green > 1.08 || rng.u8(..25) == 0 {
            return (Zone::Park, Kind::Tree);
        }
        let downtown = (0.36 - 1.1 * distance).max(0.0);
        let bustle =
            downtown + 0.5 * self.noise(at, 5.0) + 0.15 * self.noise(at, 15.0) + 0.4 * rng.f32();
        let kind = match bustle {
            0.72.. if rng.u8(..3) == 0 => [Kind::Home, Kind::Shop][usize::from(rng.bool())],
            0.92.. => Kind::Tower,
            0.72.. => Kind::Shop,
            _ if self.noise(at, 6.3) + 0.2 * rng.f32() > 0.85 => Kind::Workshop,
            _ => Kind::Home,
        };
        (Zone::Streets, kind)
    }

    /// Smooth hills between 0 and 1, of which `frequency` fit in half of the map.
    fn noise(&self, at: Point, frequency: f32) -> f32 {
        let at = [0, 1].map(|axis| self.origin[axis] + (at[axis] + 9.0) * frequency);
        let [x, y] = cell_of(at);
        let [across, down] = at.map(f32::fract).map(|t| t * t * (3.0 - 2.0 * t));
        let row = |y| quirks([x, y]).f32() * (1.0 - across) + quirks([x + 1, y]).f32() * across;
        row(y) * (1.0 - down) + row(y + 1) * down
    }
}
