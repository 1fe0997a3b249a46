//! Undo, redo, scrubbing and the budget.

use pagemark_city::{City, Settings, components::Kind, geometry::Area};

use crate::{downtown, draw, plain, play, small_city};

#[test]
fn undo_and_redo_go_from_edit_to_edit_while_traffic_runs() {
    let mut city = small_city(1);
    assert_eq!(city.undo(), None);
    play(&mut city, 8);
    let before_clearing = plain::state(&city);
    let cleared = format!("clear {} lots", city.demolish(downtown(&city)));
    let after_clearing = plain::state(&city);
    play(&mut city, 15);
    let before_building = plain::state(&city);
    let built = format!("build {} shops", city.build(Kind::Shop, downtown(&city)));
    let after_building = plain::state(&city);
    play(&mut city, 3);

    for (label, state) in [(&built, before_building), (&cleared, before_clearing)] {
        assert_eq!(city.undo(), Some(&**label));
        assert!(plain::state(&city) == state);
    }
    assert_eq!(city.undo(), None);
    assert_eq!(city.demolish(Area::between([-9; 2], [-1; 2])), 0);
    for (label, state) in [(&cleared, after_clearing), (&built, after_building)] {
        assert_eq!(city.redo(), Some(&**label));
        assert!(plain::state(&city) == state);
    }
    assert_eq!(city.redo(), None);

    city.undo();
    city.tick();
    assert_eq!(city.redo(), None);
}

#[test]
fn scrubbing_goes_both_ways_and_a_replay_is_the_same() {
    let mut city = small_city(1);
    let first = plain::state(&city);
    play(&mut city, 200);
    let last = plain::state(&city);
    assert!(first.buildings != last.buildings);

    for (share, state) in [(0.0, &first), (1.0, &last), (-3.0, &first), (7.0, &last)] {
        city.scrub(share);
        assert!(plain::state(&city) == *state, "at {share}");
    }
    city.scrub(0.5);
    assert_eq!(city.now(), 102);
    city.step(-2);
    assert_eq!(city.now(), 90);
    play(&mut city, 110);
    assert!(plain::state(&city) == last);
}

#[test]
fn the_map_follows_an_id_that_is_undone_and_handed_out_again() {
    let mut city = small_city(1);
    let lots = plain::state(&city).buildings;
    let [here, there] = [0, 100].map(|index| Area::between(lots[index].1.at, lots[index].1.at));
    assert_eq!(city.demolish(here) + city.demolish(there), 2);
    city.build(Kind::Tower, here);
    draw(&mut city);
    city.undo();
    city.build(Kind::Tower, there);
    draw(&mut city);
    assert_eq!(city.scene().changes.altered, 1);
    plain::check_picture(&city);
}

#[test]
fn the_map_follows_buildings_that_go_and_come_back_between_frames() {
    let mut city = small_city(1);
    draw(&mut city);
    let cleared = city.demolish(downtown(&city));
    city.build(Kind::Tower, downtown(&city));
    city.scrub(0.0);
    draw(&mut city);
    let changes = city.scene().changes;
    assert_eq!(
        [changes.built, changes.altered, changes.demolished],
        [0, cleared, 0]
    );
    plain::check_picture(&city);

    // The reader now knows the towers, which come back by a redo.
    city.scrub(1.0);
    draw(&mut city);
    city.scrub(0.0);
    city.scrub(1.0);
    draw(&mut city);
    plain::check_derived_data(&city);
    plain::check_picture(&city);
}

#[test]
fn history_keeps_to_its_budget() {
    // Old values are freed by the page, so a budget must have room for several of those.
    let history_budget = 250_000;
    let mut city = City::new(Settings {
        entities: 10_000,
        seed: 1,
        history_budget,
    });
    let lot = plain::state(&city).buildings[0].1.at;
    assert_eq!(city.demolish(Area::between(lot, lot)), 1);
    for _ in 0..100 {
        play(&mut city, 6);
        assert!(city.world().history_bytes() <= history_budget);
    }
    assert_eq!(city.undo(), None);

    let last = plain::state(&city);
    city.scrub(0.0);
    assert!(
        (6..last.tick - 12).contains(&city.now()),
        "at {}",
        city.now()
    );
    let ticks = last.tick - city.now();
    play(&mut city, ticks);
    assert!(plain::state(&city) == last);
}
