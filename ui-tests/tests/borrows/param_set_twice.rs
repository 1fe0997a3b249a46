use pagemark::prelude::*;

#[derive(Component)]
struct Health(u32);

fn both(mut set: ParamSet<(Query<&mut Health>, Query<&Health>)>) {
    let writer = set.p0();
    let reader = set.p1();
    assert_eq!(writer.is_empty(), reader.is_empty());
}

fn main() {
    Schedule::default().add_systems(both);
}
