//! Structs as query data and as filters.

use pagemark::{__private, all::*};
use pagemark_tests::panic_message;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history, change = "indexed")]
struct Health(u32);

#[derive(Component, Debug, PartialEq)]
struct Slot<const N: usize>(usize);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Poisoned;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[index]
struct Team(u8);

/// It is public, and its field's type is not.
#[derive(QueryData)]
#[query_data(mutable, derive(Debug))]
pub struct Patient {
    entity: Entity,
    health: &'static mut Health,
    poisoned: Has<Poisoned>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Beside<D, const N: usize>(D, Option<Mut<'static, Slot<N>>>)
where
    D: QueryData;

#[derive(QueryData)]
#[query_data(derive(Clone, Copy))]
struct Borrowed<'a, T: Component + Copy = Health> {
    value: &'a T,
}

#[derive(QueryData)]
struct Reading<D: ReadOnlyQueryData>(D);

#[derive(QueryData)]
#[query_data(mutable)]
struct Nothing;

#[derive(QueryFilter)]
pub struct Well {
    has_health: With<Health>,
    not_poisoned: Without<Poisoned>,
}

#[derive(QueryFilter)]
struct Both<A: QueryFilter, B: QueryFilter>(A, B);

fn ward() -> (World, [Entity; 3]) {
    let mut world = World::new();
    let well = world.spawn((Health(10), Slot::<0>(0), Team(1))).id();
    let ill = world.spawn((Health(5), Poisoned, Team(1))).id();
    let visitor = world.spawn(Team(1)).id();
    (world, [well, ill, visitor])
}

#[test]
fn a_derived_write_is_marked_and_rewound() {
    let (mut world, [_, ill, _]) = ward();
    let before = world.checkpoint();
    world.clear_trackers();
    let poison = |patients: Query<Patient>| {
        for PatientItem {
            mut health,
            poisoned,
            ..
        } in patients
        {
            if poisoned {
                health.0 -= 1;
            }
        }
    };
    world.run_system_once(poison).unwrap();
    let mut hurt = world.query_filtered::<PatientReadOnly, Changed<Health>>();
    let found: PatientReadOnlyItem = hurt.single(&world).unwrap();
    assert_eq!((found.entity, found.health), (ill, &Health(4)));
    world.rewind(before).unwrap();
    assert_eq!(world.get(ill), Some(&Health(5)));
}

#[test]
fn structs_nest_and_take_parameters() {
    let (mut world, [well, ill, visitor]) = ward();
    let mut query = world.query::<Beside<(Patient, Nothing), 0>>();
    let BesideItem((patient, Nothing), slot) = query.get_mut(&mut world, well).unwrap();
    slot.unwrap().0 = patient.health.0 as usize;
    let slot: Ref<Slot<0>> = query.get(&world, well).unwrap().1.unwrap();
    assert_eq!(slot.0, 10);
    assert!(query.get(&world, ill).unwrap().1.is_none() && query.get(&world, visitor).is_err());

    let mut query = world.query::<Option<Reading<Borrowed>>>();
    let found = query.get_many(&world, [ill, visitor]).unwrap();
    assert_eq!(found.map(|it| Some(it?.0.value.0)), [Some(5), None]);
}

#[test]
fn a_struct_can_have_more_fields_than_a_tuple() {
    macro_rules! wide {
        ($($field:ident $number:literal)*) => {
            #[derive(QueryData)]
            #[query_data(mutable)]
            struct Wide { $($field: &'static mut Slot<$number>),* }

            #[derive(QueryFilter)]
            struct HasAll($(With<Slot<$number>>),*);

            let mut world = World::new();
            let mut entity = world.spawn_empty();
            $(entity.insert(Slot::<$number>($number));)*
            world.spawn(Slot::<0>(0));
            assert_eq!(world.query_filtered::<(), HasAll>().query(&world).count(), 1);
            let item = world.query::<Wide>().single_mut(&mut world).unwrap();
            $(assert_eq!(item.$field.0, $number);)*
        };
    }
    wide!(a 0 b 1 c 2 d 3 e 4 f 5 g 6 h 7 i 8 j 9 k 10 l 11 m 12 n 13 o 14 p 15 q 16);
}

#[test]
fn structs_serve_threads_single_and_populated() {
    let (mut world, [well, ..]) = ward();
    let only = |patient: Single<Patient, Well>| patient.entity;
    assert_eq!(world.run_system_once(only).unwrap(), well);
    let none = |found: Option<Populated<Patient, Both<Well, With<Poisoned>>>>| found.is_none();
    assert!(world.run_system_once(none).unwrap());
    let skipped = world.run_system_once(|_: Populated<&Slot<9>>| ());
    assert!(matches!(skipped, Err(RunSystemError::Skipped { .. })));

    world.spawn_batch((0..5_000).map(|_| Health(1)));
    let total =
        |world: &World| -> u32 { world.query::<&Health>().iter(world).map(|it| it.0).sum() };
    let before = world.checkpoint();
    let mut patients = world.query::<Patient>();
    (patients.par_iter_mut(&mut world)).for_each(|mut patient| patient.health.0 += 1);
    assert_eq!(total(&world), 5_015 + 5_002);
    world.rewind(before).unwrap();
    assert_eq!(total(&world), 5_015);
}

#[test]
fn a_derived_filter_narrows_an_index() {
    let (mut world, [well, ill, _]) = ward();
    let members = |teams: Index<Team, Well>| Vec::from_iter(teams.get(&Team(1)));
    assert_eq!(world.run_system_cached(members).unwrap(), [well]);
    world.entity_mut(ill).remove::<Poisoned>();
    assert_eq!(world.run_system_cached(members).unwrap(), [well, ill]);
}

#[test]
fn the_fields_of_a_struct_conflict_as_a_tuple_does() {
    let message = panic_message(|| _ = World::new().query::<(Patient, &Health)>());
    assert!(message.contains("mutably and a second time"), "{message}");
}

#[test]
fn a_false_read_only_form_is_refused() {
    macro_rules! refuse {
        ($data:ty, $read_only:ty) => {{
            struct Forged;
            impl __private::SealedData for Forged {}
            impl QueryData for Forged {
                type Item<'w> = <$data as QueryData>::Item<'w>;
                type ReadOnly = $read_only;
                type Fetch<'w> = <$data as QueryData>::Fetch<'w>;
            }
            let message = panic_message(|| _ = World::new().query::<(Entity, Forged)>());
            assert!(message.contains("derive `QueryData`"), "{message}");
        }};
    }
    struct Writer;
    impl __private::SealedData for Writer {}
    impl ReadOnlyQueryData for Writer {}
    impl QueryData for Writer {
        type Item<'w> = Mut<'w, Health>;
        type ReadOnly = Self;
        type Fetch<'w> = <&'static mut Health as QueryData>::Fetch<'w>;
    }
    refuse!(&'static Health, Writer);
    refuse!(&'static Health, &'static Team);
    refuse!(Option<&'static Health>, &'static Health);
    refuse!(Has<Health>, Option<&'static Health>);
}

#[test]
fn a_forged_item_cannot_take_a_history_to_another_thread() {
    struct Forged;
    impl __private::SealedData for Forged {}
    impl __private::DataFields for Forged {
        type Tuple = (&'static mut Health, Has<Poisoned>);
    }
    impl __private::Assemble for Forged {
        type Whole<'w> = ();
        fn assemble<'w>(mut fields: __private::FieldItems<'w, Self>) -> Self::Whole<'w> {
            fields.0.0 += 1;
        }
    }
    impl QueryData for Forged {
        type Item<'w> = ();
        type ReadOnly = (&'static Health, Has<Poisoned>);
        type Fetch<'w> = __private::Assembled<'w, Self>;
    }
    let mut world = World::new();
    world.spawn_batch((0..2).map(Health));
    let system = |mut ours: Query<Forged, Without<Team>>, _: Query<&mut Health, With<Team>>| {
        let mut items = ours.iter_mut();
        items.next();
        std::thread::scope(|scope| scope.spawn(move || items.next()).join().is_err())
    };
    assert!(world.run_system_once(system).unwrap());
}

/// The output stands alone, and raises no lint.
#[deny(warnings)]
mod hygiene {
    #![no_implicit_prelude]
    use ::pagemark as renamed;

    #[derive(renamed::queries::QueryData)]
    #[query_data(mutable, crate = renamed)]
    struct Data(&'static mut super::Health);

    #[derive(renamed::queries::QueryFilter)]
    #[query_filter(crate = renamed)]
    struct Filter(renamed::With<super::Team>);

    #[test]
    fn the_derives_need_no_name_in_scope() {
        let (world, _) = super::ward();
        ::core::assert_eq!(
            world.query_filtered::<Data, Filter>().query(&world).count(),
            2
        );
    }
}
