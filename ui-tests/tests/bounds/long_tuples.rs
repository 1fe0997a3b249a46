//! A tuple of 16 is refused, and the message says to nest.

use pagemark::prelude::*;

#[derive(Component)]
struct A;

type Sixteen<T> = (T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T);

fn bundle(world: &mut World, bundle: Sixteen<A>) {
    world.spawn(bundle);
}

fn data(_: Query<Sixteen<&A>>) {}

fn filter(_: Query<(), Sixteen<With<A>>>) {}

fn main() {}
