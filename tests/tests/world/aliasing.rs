//! Two references to one value, one of them mutable, are refused before any access.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::{each_of, ledger, panic_message};
use std::any::type_name;

#[test]
fn a_query_that_aliases_panics_with_the_name_of_the_type() {
    macro_rules! refused {
        ($T:ty: $($D:ty;)*) => {$(
            // With no entities, there is no access that could be what panics.
            let world = World::new();
            let name = type_name::<$T>();
            assert_mentions(&panic_message(|| world.query::<$D>()), name);
            assert_mentions(&panic_message(|| world.query_filtered::<$D, With<Owner>>()), name);
        )*};
    }
    each_of!(T => {
        refused! { T:
            (&mut T, &T);
            (&T, &mut T);
            (&mut T, &mut T);
            (&mut T, Option<&T>);
            (Option<&mut T>, Entity, Option<&mut T>);
            AnyOf<(&mut T, &mut T)>;
            AnyOf<(&T, &Aligned, &mut T)>;
            (&Aligned, (Entity, (Option<AnyOf<(&Owner, (&mut T,))>>,)), &T);
        }
    }; Untracked, Plain, Page16Sparse, Marker);
    refused! { Page256:
        (&mut Page256, Ref<Page256>);
        (Option<Ref<Page256>>, &mut Page256);
    }
}

#[test]
fn shared_reads_and_filters_on_a_written_type_are_allowed() {
    let (mut world, all) = settled::<Page16>(3);
    let mut reads = world.query::<(&Page16, Ref<Page16>, Option<&Page16>)>();
    assert_eq!(reads.iter(&world).count(), 3);

    write::<Page16>(&mut world, all[1]);
    let mut writes = world.query_filtered::<(&mut Page16, Has<Page16>), Changed<Page16>>();
    assert_eq!(writes.iter_mut(&mut world).count(), 1);
}

#[test]
fn get_many_mut_refuses_a_repeated_entity_and_marks_nothing() {
    for rows in TABLE_SIZES {
        let (mut world, all) = settled::<Page256>(rows);
        let mut query = world.query::<&mut Page256>();
        let error = query
            .get_many_mut(&mut world, [all[1], all[2], all[1]])
            .unwrap_err();
        assert_mentions(&error.to_string(), &format!("{:?}", all[1]));
        assert_mentions(&error.to_string(), "twice");
        assert_eq!(matching::<Changed<Page256>>(&world), []);
    }
}

#[test]
fn a_bundle_with_a_type_twice_panics_and_changes_nothing() {
    fn case<T: Kind + Tracked>() {
        type Twice<T> = (T, Plain, (Page16Sparse, T));
        let edits: [fn(&mut World, Entity); 5] = [
            |world, _| _ = world.spawn(Twice::<T>::new(1)),
            |world, _| _ = world.spawn_batch([1, 2].map(Twice::<T>::new)),
            |world, entity| _ = world.entity_mut(entity).insert(Twice::<T>::new(1)),
            |world, entity| _ = world.entity_mut(entity).remove::<Twice<T>>(),
            |world, entity| _ = world.entity_mut(entity).take::<Twice<T>>(),
        ];
        let (mut world, all) = settled::<(T, Plain, Page16Sparse)>(2);
        let live = ledger::live();
        // The second round finds whatever the first one cached.
        for edit in edits.repeat(2) {
            assert_mentions(
                &panic_message(|| edit(&mut world, all[0])),
                type_name::<T>(),
            );
            assert_eq!(matching::<()>(&world), all);
            assert_eq!(
                matching::<(With<T>, With<Plain>, With<Page16Sparse>)>(&world),
                all
            );
            assert_eq!(matching::<Or<(Changed<T>, Changed<Plain>)>>(&world), []);
            assert_eq!(ledger::live(), live);
        }
    }
    case::<Owner>();
    case::<OwnerSparse>();
}
