//! Saving and loading.

use pagemark::all::*;
use pagemark_city::{
    City,
    components::{Building, Look, Lot},
};

use crate::{downtown, draw, plain, play, small_city};

#[test]
fn a_loaded_city_goes_on_as_the_saved_one_does() {
    let mut city = small_city(1);
    draw(&mut city);
    city.demolish(downtown(&city));
    play(&mut city, 50);
    // In the past, and with poses that are out of date.
    city.step(-3);

    let mut loaded = small_city(2);
    loaded.load(&city.save().unwrap()).unwrap();
    draw(&mut loaded);
    plain::check_derived_data(&loaded);
    assert_eq!(loaded.undo(), None);
    play(&mut city, 150);
    play(&mut loaded, 150);
    assert!(plain::state(&loaded) == plain::state(&city));
}

#[test]
fn a_bad_file_gets_a_message_and_changes_nothing() {
    let mut city = small_city(1);
    let file = city.save().unwrap();
    let mut damaged = file.clone();
    damaged[file.len() / 2] ^= 1;
    let mut no_city = Vec::new();
    World::new().save::<City>(&mut no_city).unwrap();
    let edited = |edit: &dyn Fn(&mut World)| {
        let (mut world, mut edited) = (World::load::<City>(&file[..]).unwrap(), Vec::new());
        edit(&mut world);
        world.save::<City>(&mut edited).unwrap();
        edited
    };
    let state = plain::state(&city);
    let ((home, lot, building), (vehicle, ..)) = (state.buildings[0], state.vehicles[0]);
    let at = [9_999; 2];
    let off_the_map = edited(&|world| _ = world.spawn((Lot { at, ..lot }, building)));
    let bare_lot = edited(&|world| _ = world.entity_mut(home).remove::<Building>());
    let unseen_vehicle = edited(&|world| _ = world.entity_mut(vehicle).remove::<Look>());
    let towed_home = edited(&|world| _ = world.entity_mut(home).insert(ChildOf(vehicle)));

    city.demolish(downtown(&city));
    let before = plain::state(&city);
    for (file, words) in [
        (&file[..file.len() / 2], "cut short"),
        (&damaged, "damaged"),
        (&[b'x'; 100], "could not be read"),
        (&no_city, "not a city"),
        (&off_the_map, "not a city"),
        (&bare_lot, "not a city"),
        (&unseen_vehicle, "not a city"),
        (&towed_home, "not a city"),
    ] {
        let message = city.load(file).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert!(plain::state(&city) == before);
    }
    assert!(city.undo().is_some());
}
