//! Founding, drawing, selecting, building and demolishing.

use std::collections::HashSet;

use pagemark_city::{
    components::Kind,
    geometry::{Area, Bounds, cell_of},
    scene::{Changes, Detail},
    terrain::Terrain,
};

use crate::{ENTITIES, downtown, draw, everywhere, plain, play, small_city};

#[test]
fn a_seed_decides_a_city_of_just_the_size_asked_for() {
    let [first, again, other] = [1, 1, 2].map(|seed| plain::state(&small_city(seed)));
    assert_eq!([first.entities, other.entities], [ENTITIES; 2]);
    assert!(first == again && first != other);
}

#[test]
fn building_fills_each_free_lot_once_and_nothing_else() {
    let mut city = small_city(1);
    let beyond_the_map = everywhere(&city).grown(1_000);
    let built = city.build(Kind::Home, beyond_the_map);
    assert_eq!(city.world().entity_count() as usize, ENTITIES + built);
    assert_eq!(city.build(Kind::Shop, beyond_the_map), 0);

    let terrain = city.world().resource::<Terrain>();
    let lots: HashSet<_> = terrain
        .area()
        .cells()
        .filter(|&at| terrain.is_lot(at))
        .collect();
    let buildings = plain::state(&city).buildings;
    assert_eq!(buildings.len(), lots.len());
    assert_eq!(lots, buildings.iter().map(|(_, lot, _)| lot.at).collect());
    assert_eq!(city.demolish(beyond_the_map), lots.len());
}

#[test]
fn a_frame_hears_of_just_what_changed() {
    let mut city = small_city(1);
    draw(&mut city);
    let before = plain::state(&city);
    play(&mut city, 1);
    draw(&mut city);
    let after = plain::state(&city);
    let altered = before
        .buildings
        .iter()
        .zip(&after.buildings)
        .filter(|(a, b)| a != b)
        .count();
    let (moved, nothing) = (3 * after.vehicles.len(), Changes::default());
    assert_eq!(
        city.scene().changes,
        Changes {
            moved,
            altered,
            ..nothing
        }
    );

    let demolished = city.demolish(downtown(&city));
    draw(&mut city);
    assert_eq!(
        city.scene().changes,
        Changes {
            demolished,
            ..nothing
        }
    );
    assert_eq!(
        city.map().repainted.as_ref().map(Vec::len),
        Some(demolished)
    );

    city.undo();
    draw(&mut city);
    assert_eq!(
        city.scene().changes,
        Changes {
            built: demolished,
            ..nothing
        }
    );
    draw(&mut city);
    assert_eq!(
        (city.scene().changes, &city.map().repainted),
        (nothing, &Some(Vec::new()))
    );
}

#[test]
fn a_wider_view_has_less_detail() {
    let mut city = small_city(1);
    let middle = everywhere(&city).bounds().centre();
    let [street, blocks, map] = [40.0, 60.0, 5_000.0].map(|reach| {
        city.draw(Bounds::around(middle, [reach; 2]));
        plain::check_derived_data(&city);
        (city.scene().detail, city.scene().quads.len())
    });
    assert_eq!(
        [street.0, blocks.0, map.0],
        [Detail::Street, Detail::Blocks, Detail::Map]
    );
    assert!(street.1 > blocks.1 && blocks.1 > ENTITIES && map.1 == 0);
}

#[test]
fn vehicles_keep_to_the_roads_and_never_jump() {
    let mut city = small_city(3);
    let mut before = plain::state(&city).vehicles;
    for _ in 0..100 {
        play(&mut city, 5);
        let after = plain::state(&city).vehicles;
        let terrain = city.world().resource::<Terrain>();
        for ((.., old), (_, route, new)) in before.iter().zip(&after) {
            let distance = (new.at[0] - old.at[0]).hypot(new.at[1] - old.at[1]);
            assert!(
                distance > 0.0 && distance < 0.5,
                "{route:?} went {distance}"
            );
            assert!(!terrain.is_lot(cell_of(new.at)), "{route:?} is at {new:?}");
            assert!(terrain.has_road(route.junction, route.heading.map(|it| -it)));
        }
        before = after;
    }
}

#[test]
fn a_selection_is_no_edit() {
    let mut city = small_city(1);
    let buildings = plain::state(&city).buildings;
    let southernmost = buildings
        .iter()
        .max_by_key(|(_, lot, _)| lot.at[1])
        .unwrap();
    let (entity, area) = (
        southernmost.0,
        Area::between(southernmost.1.at, southernmost.1.at),
    );
    assert!(city.demolish(downtown(&city)) > 0);
    city.undo();
    city.select(area.bounds().centre());
    assert!(city.redo().is_some() && city.undo().is_some());
    assert_eq!(city.selection().map(|it| it.entity), Some(entity));

    city.select([-50.0; 2]);
    assert!(city.selection().is_none() && !city.demolish_selection());
}

#[test]
fn a_vehicle_goes_and_comes_back_with_its_parts() {
    let mut city = small_city(1);
    city.demolish(everywhere(&city));
    draw(&mut city);
    let before = plain::state(&city);
    let (vehicle, _, offset) = before.vehicles[0];
    city.select(offset.at);
    assert_eq!(city.selection().map(|it| it.entity), Some(vehicle));
    assert!(city.demolish_selection());
    assert_eq!(city.world().entity_count() as usize, before.entities - 3);

    play(&mut city, 20);
    city.undo();
    draw(&mut city);
    assert!(plain::state(&city) == before && city.selection().is_none());
    plain::check_derived_data(&city);
}
