use pagemark::all::*;

#[derive(Component)]
#[component(change = "none")]
struct Offset;

#[derive(Component)]
struct Placed;

impl Inherit for Placed {
    type Local = Offset;
    type Along = Children;

    fn inherit(_: Option<&Placed>, _: &Offset) -> Placed {
        Placed
    }
}

fn main() {
    let _ = propagate::<Offset>;
}
