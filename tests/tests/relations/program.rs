//! Random edits of three relationships, whose hooks log what they see.

use fastrand::Rng;

use super::names::*;

#[derive(Resource, Default)]
struct State {
    log: Vec<String>,
    /// Ids differ between the crates, so the log has places in this list.
    entities: Vec<Entity>,
}

macro_rules! logged {
    ($($(#[$extra:meta])* $name:ident $fields:tt;)*) => {$(
        #[derive(Component)]
        #[component(on_add = hook::<$name, 0>, on_insert = hook::<$name, 1>)]
        #[component(on_discard = hook::<$name, 2>, on_remove = hook::<$name, 3>)]
        $(#[$extra])*
        struct $name $fields;
    )*};
}

logged! {
    #[derive(Clone)] Node();
    #[relationship(relationship_target = Fans, allow_self_referential)] Likes(Entity);
    #[relationship_target(relationship = Likes)] Fans(Vec<Entity>);
    #[relationship(relationship_target = Rider)] Rides(Entity);
    #[relationship_target(relationship = Rides)] Rider(Entity);
}

#[derive(Component)]
#[relationship(relationship_target = Debtors)]
struct Owes {
    amount: u32,
    #[relationship]
    to: Entity,
}

#[derive(Component)]
#[relationship_target(relationship = Owes)]
struct Debtors(Vec<Entity>);

fn label(world: &World, entity: Entity) -> Option<usize> {
    (world.resource::<State>().entities.iter()).position(|&it| it == entity)
}

fn sides<R: Relationship>(world: &World, entity: Entity) -> String {
    let target = world.get::<R>(entity).map(|link| label(world, link.get()));
    let list = world.get::<R::RelationshipTarget>(entity);
    let sources = list.map(|list| Vec::from_iter(list.iter().map(|it| label(world, it))));
    format!("{target:?} {sources:?}").replace("Some", "")
}

fn describe(world: &World, entity: Entity) -> String {
    let sides = [
        sides::<ChildOf>,
        sides::<Likes>,
        sides::<Rides>,
        sides::<Owes>,
    ];
    let amount = world.get::<Owes>(entity).map(|it| it.amount);
    let (label, sides) = (label(world, entity), sides.map(|of| of(world, entity)));
    format!("{label:?} {sides:?} {amount:?}")
}

fn hook<T, const PHASE: usize>(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap();
    let event = format!("{} {name}", ["add", "insert", "discard", "remove"][PHASE]);
    if label(&world, entity).is_none() {
        world.resource_mut::<State>().entities.push(entity);
    }
    let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
    let seen = [Some(entity), parent].map(|it| it.map(|it| describe(&world, it)));
    (world.resource_mut::<State>().log).push(format!("{event}: {seen:?}"));
    world.commands().queue(move |world: &mut World| {
        let line = format!("after {event}: {}", describe(world, entity));
        world.resource_mut::<State>().log.push(line);
    });
}

fn living(world: &World) -> Vec<Entity> {
    let mut all = world.resource::<State>().entities.clone();
    all.retain(|&it| world.get_entity(it).is_ok());
    all
}

macro_rules! edit {
    ($it:expr, $kind:expr, $others:expr, $index:expr) => {{
        let (it, others, other) = ($it, &$others[..], $others[0]);
        match $kind {
            0 => _ = it.add_child(other),
            1 => _ = it.add_children(others),
            2 => _ = it.insert_children($index, others),
            3 => _ = it.detach_children(others),
            4 => _ = it.detach_all_children(),
            5 => _ = it.despawn_children(),
            6 => _ = it.remove::<ChildOf>(),
            7 => _ = it.with_child(Node()).with_related::<Likes>(Node()),
            8 => _ = it.with_children(|it| _ = it.spawn(Node()).with_child(Node())),
            9 => _ = it.insert(children![Node(), (Node(), children![Node()])]),
            10 => _ = it.insert(related!(Fans[Node(), Node()])),
            11 => _ = it.add_related::<Likes>(others),
            12 => _ = it.insert_related::<Likes>($index, others),
            13 => _ = it.remove_related::<Likes>(others),
            14 => _ = it.remove::<Fans>(),
            15 | 16 => _ = it.add_one_related::<Rides>(other),
            17 => _ = it.insert_recursive::<Children>(Node()),
            18 => _ = it.remove_recursive::<Children, Likes>(),
            19 => _ = it.insert(Owes { amount: 7, to: other }),
            20 => _ = it.add_related::<Owes>(others),
            21 => _ = it.despawn_related::<Debtors>(),
            22 => _ = it.insert(Children::spawn((
                SpawnIter([Node(), Node()].into_iter()),
                SpawnWith(|it: &mut ChildSpawner| _ = it.spawn(Node())),
                vec![Node()],
                WithOneRelated(other),
            ))),
            _ => _ = it.insert(Fans::spawn_one(Node())),
        }
    }};
}

fn walks(
    In(start): In<Entity>,
    up: Query<&ChildOf>,
    down: Query<&Children>,
    both: Query<(Option<&ChildOf>, Option<&Children>)>,
) -> [Vec<Entity>; 8] {
    [
        up.related::<ChildOf>(start).into_iter().collect(),
        up.iter_ancestors(start).collect(),
        vec![up.root_ancestor(start)],
        down.relationship_sources::<Children>(start).collect(),
        down.iter_descendants(start).collect(),
        down.iter_descendants_depth_first(start).collect(),
        down.iter_leaves(start).collect(),
        both.iter_siblings(start).collect(),
    ]
}

pub fn run(mut rng: Rng) -> Vec<String> {
    let mut world = World::new();
    world.init_resource::<State>();
    // Each crate runs a despawn's hooks in the order that it met the types, so they meet them alike.
    let [a, b] = [(); 2].map(|()| world.spawn(Node()).id());
    world.entity_mut(a).insert(ChildOf(b));
    world.entity_mut(a).insert(Likes(b)).insert(Rides(b));
    for _ in 0..80 {
        let mut others = vec![world.spawn(Node()).id()];
        let all = living(&world);
        let entity = all[rng.usize(..all.len() - 1)];
        let walked = world.run_system_cached_with(walks, entity).unwrap();
        // Bevy does not refuse a cycle.
        let is_apart = |it: &Entity| *it != entity && !walked[1].contains(it);
        others.extend((0..3).map(|_| all[rng.usize(..all.len())]).filter(is_apart));
        others.reverse();
        let (kind, index) = (rng.u8(..28), rng.usize(..4));
        let walked = walked.map(|walk| Vec::from_iter(walk.iter().map(|&it| label(&world, it))));
        let line = format!("{walked:?}, and then edit {kind}");
        world.resource_mut::<State>().log.push(line);
        if kind > 23 {
            world.despawn(entity);
        } else if rng.bool() {
            edit!(&mut world.entity_mut(entity), kind, others, index);
        } else {
            let mut commands = world.commands();
            edit!(&mut commands.entity(entity), kind, others, index);
        }
        world.flush();
        world.spawn(Node());
        let lines = Vec::from_iter(living(&world).iter().map(|&it| describe(&world, it)));
        world.resource_mut::<State>().log.extend(lines);
    }
    world.remove_resource::<State>().unwrap().log
}
