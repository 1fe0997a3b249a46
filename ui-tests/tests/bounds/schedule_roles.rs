use pagemark::prelude::*;

#[derive(Resource)]
struct Score(u32);

fn system() {}

fn writes(_: ResMut<Score>) -> bool {
    true
}

fn main() {
    let mut schedule = Schedule::default();
    schedule.add_systems(system.run_if(writes));
    schedule.add_systems(system.run_if(system));
    schedule.add_systems(system.in_set("physics"));
    schedule.add_systems(system.before((system, system)));
    schedule.configure_sets(system);
}
