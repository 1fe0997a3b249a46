use pagemark::all::*;

#[derive(Component)]
struct Health(u32);

fn both(mut query: Query<&mut Health>) {
    let mut pairs = query.iter_combinations_mut::<2>();
    let first = pairs.fetch_next();
    let second = pairs.fetch_next();
    drop((first, second));
}

fn main() {}
