use pagemark::all::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
#[component(change = "none")]
struct Untracked;

macro_rules! total {
    ($name:ident, $data:ty, $filter:ty) => {
        struct $name;

        impl Total for $name {
            type Data = $data;
            type Filter = $filter;
            type Key = ();
            type Value = ();

            fn part(_: <$data as QueryData>::Item<'_>) -> ((), ()) {
                ((), ())
            }

            fn combine(_: &(), _: &()) {}
        }
    };
}

total!(OfUntracked, (&'static Health, &'static Untracked), ());
total!(OfMutable, &'static mut Health, ());
total!(OfChanged, &'static Health, Changed<Health>);

fn main() {}
