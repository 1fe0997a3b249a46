//! Clones of entities, and the mapping of the ids in them.

mod trees;

use std::collections::{BTreeSet, HashMap};

use pagemark::all::*;
use pagemark_tests::{catch, panic_message};

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(history)]
#[index]
struct Health(u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
struct Label(String);

#[derive(Component, Debug, Default, PartialEq)]
struct Handle(u32);

#[derive(Component, Clone)]
#[require(Handle(7), Health)]
struct Body;

#[derive(Component)]
struct Fragile(bool);

impl Clone for Fragile {
    fn clone(&self) -> Self {
        assert!(!self.0, "shattered");
        Self(false)
    }
}

#[derive(MapEntities, Clone, Debug, PartialEq)]
struct Route {
    #[entities]
    stops: [Option<Entity>; 2],
    #[entities]
    seen: BTreeSet<Entity>,
    #[entities]
    next: HashMap<Entity, Vec<Entity>>,
}

#[derive(Component, Clone, Debug, PartialEq)]
enum Order {
    Idle,
    Follow(#[entities] Entity, Entity),
    Patrol {
        #[entities]
        route: Route,
    },
}

fn patrol(a: Entity, b: Entity) -> Order {
    let (stops, seen, next) = ([Some(a), None], [a, b].into(), [(a, vec![b, a])].into());
    let route = Route { stops, seen, next };
    Order::Patrol { route }
}

#[test]
fn a_clone_has_what_is_clone_and_what_that_requires() {
    let mut world = World::new();
    let values = (
        Body,
        Handle(1),
        Health(5),
        Label("orc".into()),
        Name::new("Grug"),
        Disabled,
    );
    let clone = world.spawn(values).clone_and_spawn();
    let clone = world.entity(clone);
    assert_eq!(
        (clone.get(), clone.get()),
        (Some(&Health(5)), Some(&Handle(7)))
    );
    assert_eq!(clone.get(), Some(&Label("orc".into())));
    assert!(clone.contains::<Body>() && clone.contains::<Name>() && clone.contains::<Disabled>());
}

#[test]
fn filters_follow_requirements() {
    let mut world = World::new();
    let mut original = world.spawn((Body, Health(5), Order::Idle));
    let denied = original.clone_and_spawn_with_opt_out(|it| _ = it.deny::<Health>());
    let allowed = original.clone_and_spawn_with_opt_in(|it| _ = it.allow::<Body>());
    let mut query = world.query::<(Has<Body>, Option<&Health>, Has<Order>)>();
    assert_eq!(query.get(&world, denied), Ok((false, None, true)));
    assert_eq!(
        query.get(&world, allowed),
        Ok((true, Some(&Health(5)), false))
    );
}

#[test]
fn marked_fields_that_name_the_original_name_the_clone() {
    let mut world = World::new();
    let [original, other] = [(); 2].map(|()| world.spawn_empty().id());
    let clone = world
        .entity_mut(original)
        .insert(patrol(original, other))
        .clone_and_spawn();
    assert_eq!(world.get(clone), Some(&patrol(clone, other)));
    world
        .entity_mut(original)
        .insert(Order::Follow(original, original));
    let clone = world
        .commands()
        .entity(original)
        .clone_and_spawn()
        .insert(Health(1))
        .id();
    world.flush();
    assert_eq!(world.get(clone), Some(&Order::Follow(clone, original)));
}

#[test]
fn observers_see_the_whole_clone() {
    let mut world = World::new();
    let original = world.spawn((Health(5), Label("orc".into()))).id();
    world.add_observer(
        |on: On<Add<Health>>, all: Query<&Label>, mut commands: Commands| {
            commands
                .entity(on.entity)
                .insert(Name::new(all.get(on.entity).unwrap().0.clone()));
        },
    );
    let clone = world.entity_mut(original).clone_and_spawn();
    assert_eq!(world.get::<Name>(clone).unwrap().as_str(), "orc");
}

#[test]
fn readers_see_a_clone_and_a_rewind_undoes_it() {
    let mut world = World::new();
    let original = world.spawn((Body, Health(5), Label("orc".into()))).id();
    let fives = |all: Index<Health>| all.get(&Health(5)).count();
    let before = world.checkpoint();
    for _ in 0..2 {
        assert_eq!(world.run_system_cached(fives).unwrap(), 1);
        world.clear_trackers();
        let clone = world.entity_mut(original).clone_and_spawn();
        assert_eq!(world.run_system_cached(fives).unwrap(), 2);
        assert_eq!(
            world.query_filtered::<Entity, Added<Body>>().single(&world),
            Ok(clone)
        );
        world.rewind(before).unwrap();
        assert_eq!(world.entity_count(), 1);
    }
}

#[test]
fn a_clone_that_fails_leaves_nothing() {
    let mut world = World::new();
    let original = world
        .spawn((Label("vase".into()), Health(1), Fragile(true)))
        .id();
    assert!(catch(|| world.entity_mut(original).clone_and_spawn()).is_err());
    assert_eq!(world.entity_count(), 1);
    world.despawn(original);
    world.commands().entity(original).clone_and_spawn();
    assert!(panic_message(|| world.flush()).contains("cannot clone"));
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn a_component_can_map_its_ids_itself() {
    #[derive(Component, Clone)]
    #[component(map_entities)]
    struct Own(Entity);

    impl MapEntities for Own {
        fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
            self.0 = mapper.get_mapped(self.0);
        }
    }

    #[derive(Component, Clone)]
    #[component(map_entities = map_index)]
    struct ByIndex(Entity, u32);

    fn map_index(value: &mut ByIndex, mapper: &mut impl EntityMapper) {
        value.1 = mapper.get_mapped(value.0).index_u32();
    }

    let mut world = World::new();
    let mut original = world.spawn_empty();
    let id = original.id();
    let copy = original.insert((Own(id), ByIndex(id, 0))).clone_and_spawn();
    assert_eq!(world.get::<Own>(copy).unwrap().0, copy);
    assert_eq!(world.get::<ByIndex>(copy).unwrap().1 as usize, copy.index());
}
