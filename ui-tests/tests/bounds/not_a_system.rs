use pagemark::prelude::*;

#[derive(Component)]
struct Health(u32);

fn takes_a_component(_: &Health) {}

fn returns_a_number() -> u32 {
    0
}

fn takes_an_input(_: In<u32>) {}

fn fine() {}

fn main() {
    let mut schedule = Schedule::default();
    schedule.add_systems(takes_a_component);
    schedule.add_systems(returns_a_number);
    schedule.add_systems((fine, takes_an_input));
    World::new().register_system(takes_a_component);
}
