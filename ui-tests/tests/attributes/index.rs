use pagemark::prelude::*;

#[derive(Component)]
struct Kinds {
    #[index(sorted)]
    unknown: u8,
    #[index(ordered, spatial, cell = 1.0)]
    both: u8,
    #[index(ordered = true)]
    valued: u8,
    #[index]
    #[index(ordered)]
    twice: u8,
}

#[derive(Component)]
struct Cells {
    #[index(spatial)]
    missing: [f32; 2],
    #[index(cell = 2.0)]
    stray: [f32; 2],
    #[index(spatial, cell = 0.0)]
    zero: [f32; 2],
    #[index(spatial, cell = -4)]
    negative: [f32; 2],
    #[index(spatial, cell = 1e99)]
    infinite: [f32; 2],
    #[index(spatial, cell = "8")]
    text: [f32; 2],
}

#[derive(Component)]
#[index(spatial, cell = 2.0)]
struct WholePoint([f32; 2]);

#[derive(Component)]
enum InVariant {
    Following(#[index] Entity),
}

#[derive(Component)]
#[component(change = "none")]
struct Untracked(#[index] u8);

fn main() {}
