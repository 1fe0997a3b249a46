//! Random edits, whose hooks and observers log what they see and queue more random edits.

use fastrand::Rng;

use super::names::*;

#[derive(Resource)]
struct State {
    rng: Rng,
    log: Vec<String>,
    /// Ids differ between the crates, so the log has places in this list.
    entities: Vec<Entity>,
    /// How many more edits the hooks of this step may queue.
    budget: u32,
    /// Those that have had observers of their own. Bevy gives no order to two of one event.
    watched: Vec<Entity>,
}

macro_rules! hooked {
    ($(#[$extra:meta])* $name:ident) => {
        #[derive(Component, Clone, Debug, Default)]
        #[component(on_add, on_insert = hook::<$name>("insert"), on_discard = hook::<$name>("discard"))]
        #[component(on_remove = hook::<$name>("remove"), on_despawn = hook::<$name>("despawn"))]
        $(#[$extra])*
        struct $name(u32);

        impl $name {
            fn on_add(world: DeferredWorld, context: HookContext) {
                hook::<Self>("add")(world, context);
            }
        }
    };
}

hooked!(
    #[require(B(7), Plain)]
    A
);
hooked!(
    #[require(S = S(8), Plain(9))]
    B
);
hooked!(
    #[component(immutable)]
    #[require(B)]
    C
);
hooked!(
    #[component(storage = "SparseSet")]
    S
);

#[derive(Component, Debug, Default)]
struct Plain(u32);

fn label(state: &mut State, entity: Entity) -> usize {
    let known = state.entities.iter().position(|&it| it == entity);
    known.unwrap_or_else(|| {
        state.entities.push(entity);
        state.entities.len() - 1
    })
}

fn describe(world: &World, entity: Entity) -> String {
    let values = [
        world.get::<A>(entity).map(|it| it.0),
        world.get::<B>(entity).map(|it| it.0),
        world.get::<C>(entity).map(|it| it.0),
        world.get::<S>(entity).map(|it| it.0),
        world.get::<Plain>(entity).map(|it| it.0),
    ];
    format!("{} {values:?}", world.get_entity(entity).is_ok())
}

fn hook<T: Default + std::fmt::Debug>(phase: &'static str) -> impl Fn(DeferredWorld, HookContext) {
    move |world, context| {
        react(
            world,
            context.entity,
            &format!("{phase} {:?}", T::default()),
        )
    }
}

fn react(mut world: DeferredWorld, entity: Entity, what: &str) {
    let seen = describe(&world, entity);
    let state = world.resource_mut::<State>().into_inner();
    let label = label(state, entity);
    (state.log).push(format!("{what} of {label}: {seen}"));
    if state.budget != 0 && state.rng.u8(..3) == 0 {
        state.budget -= 1;
        let (other, mut rng) = (pick(state), state.rng.fork());
        let target = if rng.bool() { entity } else { other };
        queue_edit(&mut world.commands(), target, &mut rng);
    }
}

#[derive(EntityEvent)]
struct Ping(Entity);

macro_rules! observer {
    ($scope:literal, $event:ty) => {
        |on: On<$event>, world: DeferredWorld| {
            react(
                world,
                on.event_target(),
                concat!($scope, " ", stringify!($event)),
            );
        }
    };
}

fn add_observers(world: &mut World) {
    macro_rules! add {
        ($($event:ty),*) => { $(world.add_observer(observer!("global", $event));)* };
    }
    add!(
        Add<A>,
        Add<S>,
        Add<Plain>,
        Insert<(B, C)>,
        Insert<Plain>,
        Discard<C>,
        Discard<S>
    );
    add!(Remove<(A, S)>, Remove<B>, Despawn<B>, Despawn<S>);
    world.add_observer(
        |on: On<Ping>, mut commands: Commands, mut state: ResMut<State>| {
            state.log.push("ping".into());
            if state.budget != 0 {
                state.budget -= 1;
                queue_edit(&mut commands, on.0, &mut state.rng);
            }
        },
    );
}

fn watch(world: &mut World, entity: Entity) {
    let watched = &mut world.resource_mut::<State>().into_inner().watched;
    if !watched.contains(&entity) {
        watched.push(entity);
        (world.commands().entity(entity)).queue_silenced(|mut entity: EntityWorldMut| {
            entity.observe(observer!("own", Ping));
            entity.observe(observer!("own", Insert<B>));
            entity.observe(observer!("own", Remove<B>));
        });
    }
}

fn pick(state: &mut State) -> Entity {
    let recent = state.entities.len().saturating_sub(6)..state.entities.len();
    state.entities[state.rng.usize(recent)]
}

fn queue_edit(commands: &mut Commands, entity: Entity, rng: &mut Rng) {
    let n = rng.u32(10..100);
    match rng.u8(..10) {
        0 => _ = commands.spawn(B(n)).try_insert(C(n)),
        1 => _ = commands.entity(entity).try_insert((S(n), A(n))),
        2 => _ = commands.entity(entity).try_insert_if_new((C(n), Plain(n))),
        3 => _ = commands.entity(entity).try_remove::<(S, B)>(),
        4 => commands.entity(entity).try_despawn(),
        5 => _ = (commands.entity(entity).entry::<B>()).or_try_insert_with(move || B(n)),
        6 => _ = (commands.entity(entity)).try_insert_if(C(n), || n < 50),
        7 => commands.trigger(Ping(entity)),
        _ => commands.queue(edit),
    }
}

/// One direct edit, and what has become of its entity when it returns.
fn edit(world: &mut World) {
    let state = world.resource_mut::<State>().into_inner();
    let (entity, mut rng) = (pick(state), state.rng.fork());
    let (n, kind) = (rng.u32(10..100), rng.u8(..24));
    state.log.push(format!("edit {kind}"));
    let mut result = None;
    match (kind, world.get_entity_mut(entity)) {
        (0, Ok(mut it)) => _ = it.insert((C(n), A(n))),
        (1, Ok(mut it)) => _ = it.insert((S(n), B(n))),
        (2, Ok(mut it)) => result = Some(u32::from(it.insert(Plain(n)).is_despawned())),
        (3, Ok(mut it)) => _ = it.insert_if_new((S(n), A(n))),
        (4, Ok(mut it)) => _ = it.remove::<(S, C, A)>(),
        (5, Ok(mut it)) => _ = it.remove::<Plain>(),
        (6, Ok(mut it)) => result = it.take::<(B, S)>().map(|(b, s)| b.0 + s.0),
        (7, Ok(mut it)) => _ = it.remove_with_requires::<C>(),
        (8, Ok(mut it)) => _ = it.retain::<B>(),
        (9, Ok(mut it)) => _ = it.clear(),
        (10, Ok(it)) => it.despawn(),
        (11, Ok(mut it)) => {
            result = it.modify_component(|c: &mut C| std::mem::replace(&mut c.0, n))
        }
        (12, Ok(_)) => world.insert_batch([(entity, A(n)), (entity, A(n + 1))]),
        (13, _) => _ = world.spawn_batch([C(n), C(n + 1)]),
        (14, _) => queue_edit(&mut world.commands(), entity, &mut rng),
        (15, _) => {
            let mut queue = CommandQueue::default();
            queue_edit(&mut Commands::new(&mut queue, world), entity, &mut rng);
            world.spawn_empty();
            queue_edit(&mut Commands::new(&mut queue, world), entity, &mut rng);
            queue.apply(world);
        }
        (16, _) => world.flush(),
        (17, _) => _ = world.spawn(Plain(n)),
        (18 | 19, _) => world.trigger(Ping(entity)),
        (20 | 21, _) => watch(world, entity),
        _ => result = Some(u32::from(world.spawn((C(n), A(n))).is_despawned())),
    }
    let line = format!("end {kind}: {result:?} {}", describe(world, entity));
    world.resource_mut::<State>().log.push(line);
}

pub fn run(mut rng: Rng) -> Vec<String> {
    let mut world = World::new();
    let has_global_observers = rng.bool();
    let (log, entities, budget, watched) = Default::default();
    world.insert_resource(State {
        rng,
        log,
        entities,
        budget,
        watched,
    });
    world.spawn((A(0), C(0)));
    if has_global_observers {
        add_observers(&mut world);
    }
    for _ in 0..150 {
        world.resource_mut::<State>().budget = 6;
        edit(&mut world);
    }
    world.flush();
    world.remove_resource::<State>().unwrap().log
}
