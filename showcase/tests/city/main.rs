//! The game without its window, on a small city.

mod editing;
mod model;
mod plain;
mod saving;
mod time;

use pagemark_city::{City, Settings, geometry::Area, terrain::Terrain};

const ENTITIES: usize = 1_500;

fn small_city(seed: u64) -> City {
    City::new(Settings {
        entities: ENTITIES,
        seed,
        ..Settings::default()
    })
}

fn everywhere(city: &City) -> Area {
    city.world().resource::<Terrain>().area()
}

/// A few blocks in the middle.
fn downtown(city: &City) -> Area {
    let middle = everywhere(city).max.map(|it| it / 2);
    Area::between(middle, middle).grown(12)
}

fn play(city: &mut City, ticks: u64) {
    (0..ticks).for_each(|_| city.tick());
}

fn draw(city: &mut City) {
    city.draw(downtown(city).bounds());
}
