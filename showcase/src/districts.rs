//! Totals by district. Nothing here keeps them up: pagemark does, from what changed.

use pagemark::all::*;

use crate::{
    components::{Building, Kind, Lot},
    geometry::{Area, Cell},
    terrain::Terrain,
};

/// Districts along each side of the map.
const ACROSS: i32 = 5;

#[rustfmt::skip]
const NAMES: [&str; (ACROSS * ACROSS) as usize] = [
    "Gull Point", "Northwick", "Highcliff", "Larkfield", "Far Ness",
    "Saltmarsh", "Alder Park", "Kingsmead", "Foundry", "Eastholm",
    "Westhaven", "Millbank", "Old Town", "Lantern Quay", "Ferry End",
    "Driftwood", "Tanners' Row", "Rosehill", "Elm Cross", "Sandgate",
    "Seal Rocks", "Low Moor", "Southsea", "Fernside", "Land's End",
];

/// A square of the map.
#[derive(Clone, Copy, Debug)]
pub struct District {
    /// What it is called.
    pub name: &'static str,
    /// Its cells.
    pub area: Area,
    /// What is in it now.
    pub census: Census,
}

/// What some buildings hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Census {
    pub buildings: u32,
    pub trees: u32,
    pub residents: u32,
    pub jobs: u32,
}

impl Census {
    /// Of one building.
    pub fn of(building: &Building) -> Self {
        let (residents, jobs) = match building.kind {
            Kind::Home => (3, 0),
            Kind::Shop => (1, 3),
            Kind::Tower => (4, 6),
            Kind::Workshop => (0, 5),
            Kind::Tree => (0, 0),
        };
        Self {
            buildings: u32::from(building.kind != Kind::Tree),
            trees: u32::from(building.kind == Kind::Tree),
            residents: residents * u32::from(building.floors),
            jobs: jobs * u32::from(building.floors),
        }
    }
}

impl Total for Census {
    type Data = (&'static Lot, &'static Building);
    type Filter = ();
    type Key = u8;
    type Value = Census;

    fn part((lot, building): (&Lot, &Building)) -> (u8, Census) {
        (lot.district, Census::of(building))
    }

    fn combine(a: &Census, b: &Census) -> Census {
        Census {
            buildings: a.buildings + b.buildings,
            trees: a.trees + b.trees,
            residents: a.residents + b.residents,
            jobs: a.jobs + b.jobs,
        }
    }
}

pub(crate) fn all(world: &World) -> Vec<District> {
    let totals = world.totals::<Census>();
    let width = width(world.resource());
    let district = |(key, name)| {
        let min = [key % ACROSS, key / ACROSS].map(|it| it * width);
        District {
            name,
            area: Area::between(min, min.map(|it| it + width - 1)),
            census: totals.get(&(key as u8)).copied().unwrap_or_default(),
        }
    };
    (0..).zip(NAMES).map(district).collect()
}

/// The lot at a cell of the map.
pub(crate) fn lot(terrain: &Terrain, at: Cell) -> Lot {
    let [column, row] = at.map(|it| it / width(terrain));
    let district = (row * ACROSS + column) as u8;
    Lot { at, district }
}

fn width(terrain: &Terrain) -> i32 {
    (terrain.side() + ACROSS - 1) / ACROSS
}
