use pagemark::prelude::*;

#[derive(Resource)]
struct Score(u32);

fn keeps(_: Res<'static, Score>) {}

fn main() {
    Schedule::default().add_systems(keeps);
}
