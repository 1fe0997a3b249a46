use pagemark::prelude::*;

#[derive(Component)]
struct Fields {
    #[index]
    float: f32,
    #[index(ordered)]
    partial: (f32, u8),
    #[index(spatial, cell = 1.0)]
    large_numbers: [i64; 2],
}

#[derive(Component)]
#[index]
struct Whole(u32);

struct ByFloat;

impl Indexer<Whole> for ByFloat {
    type Key = f64;
    type Kind = Hashed;

    fn key(value: &Whole) -> f64 {
        value.0.into()
    }
}

fn main() {}
