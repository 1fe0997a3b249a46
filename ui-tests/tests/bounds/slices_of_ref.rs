use pagemark::prelude::*;

#[derive(Component)]
struct Height(f32);

fn upload(mut heights: Query<Ref<Height>>) {
    let _ = heights.slices_mut();
}

fn main() {}
