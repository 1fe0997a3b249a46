use pagemark::all::*;

#[derive(Component)]
struct Health(u32);

#[derive(QueryData)]
struct Patient {
    health: &'static mut Health,
}

#[derive(QueryFilter)]
struct Alive {
    health: &'static Health,
}

#[derive(QueryFilter)]
struct Hurt(Changed<Health>);

fn main() {
    fn narrows<F: IndexFilter>() {}
    narrows::<Hurt>();
}
