//! No iterator, handle or `Mut` relies on its destructor.
#![allow(
    clippy::forget_non_drop,
    reason = "these must hold if a type gains a destructor"
)]

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::each_tracked;
use std::mem::forget;

#[test]
fn writes_are_seen_though_everything_is_forgotten() {
    fn case<T: Kind + Tracked>(rows: usize) {
        let (mut world, all) = settled::<T>(rows);
        let mut query = world.query::<&mut T>();
        let write_and_forget = |mut target: Mut<T>| {
            target.set(1);
            forget(target);
        };

        let mut items = query.iter_mut(&mut world);
        write_and_forget(items.next().unwrap());
        forget(items);

        let mut items = query.iter_many_mut(&mut world, [all[2], all[3]]);
        write_and_forget(items.fetch_next().unwrap().unwrap());
        forget(items);

        let mut handle = world.entity_mut(all[rows - 1]);
        write_and_forget(handle.get_mut::<T>().unwrap());
        forget(handle);

        forget(query.par_iter_mut(&mut world));
        assert_eq!(
            matching::<Changed<T>>(&world),
            [all[0], all[2], all[rows - 1]]
        );
        assert_eq!(query.iter_mut(&mut world).count(), rows);
    }
    for rows in TABLE_SIZES {
        each_tracked!(T => case::<T>(rows));
    }
}

#[test]
fn a_forgotten_batch_is_spawned_whole() {
    let mut world = World::new();
    forget(world.spawn_batch((0..100).map(<(Owner, OwnerSparse)>::new)));
    assert_eq!(
        matching::<(Added<Owner>, Added<OwnerSparse>)>(&world).len(),
        100
    );
}
