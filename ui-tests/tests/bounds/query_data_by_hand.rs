use pagemark::prelude::*;

#[derive(Component)]
struct Health(u32);

struct Disguise;

// This would give mutable access through a shared borrow of the world.
impl QueryData for &Disguise {
    type Item<'w> = Mut<'w, Health>;
    type ReadOnly = Entity;
    type Fetch<'w> = <&'static mut Health as QueryData>::Fetch<'w>;
}

fn main() {}
