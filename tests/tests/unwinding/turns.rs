//! Turns, and the keys that they wait for. No panic may leave a watcher asleep for good.

use crate::{
    fuse::{self, Blown, burn},
    probe::*,
    readers::copy,
    stage::*,
};
use pagemark::prelude::*;
use serde::{Deserialize, Serialize};

for_each_layout!(rounds rewinding_waits saving_waits);

#[derive(Component, Serialize, Deserialize)]
pub struct Watcher(Entity);

/// The key that the watchers wait for.
const KEY: u32 = 9;

fn watch<L: Layout>(
    turn: Turn<Watcher>,
    watchers: Query<&Watcher>,
    mut commands: Commands,
) -> Wait {
    commands.insert_resource(Shared::<L>::new(4));
    burn();
    let watched = watchers.get(turn.entity()).unwrap().0;
    Wait::key(Kept::<L>::new(KEY)).or(Wait::changed::<Sparse<L>>(watched))
}

fn stage<L: Layout>(setting: Setting) -> Stage<L> {
    let mut stage = Stage::<L>::new(setting);
    stage
        .world
        .spawn_batch([stage.wholes[0], stage.wholes[1]].map(Watcher));
    stage.world.add_actor(watch::<L>);
    stage
}

/// Both watchers are asleep, and an entity has just entered their key.
fn stirred<L: Layout>() -> Stage<L> {
    let mut stage = stage::<L>(Setting::ReadersAndHistory);
    stage.world.run_round();
    stage.checkpoint();
    stage.world.spawn(Kept::<L>::new(KEY));
    stage
}

fn assert_watchers_work<L: Layout>(world: &mut World) {
    (0..3).for_each(|_| _ = world.run_round());
    assert_eq!(world.run_round(), 0);
    let entered = world.spawn(Kept::<L>::new(KEY)).id();
    assert_eq!([world.run_round(), world.run_round()], [2, 0]);
    world.despawn(entered);
    assert_eq!([world.run_round(), world.run_round()], [2, 0]);
}

fn finish<L: Layout>(mut stage: Stage<L>, blown: Blown) {
    assert_watchers_work::<L>(&mut stage.world);
    stage.finish(blown);
}

fn rounds<L: Layout>() {
    let round = |it: &mut Stage<L>| _ = it.world.run_round();
    fuse::at_every_call(|| stage::<L>(Setting::Bare), round, finish);
    fuse::at_every_call(stirred::<L>, round, finish);

    // The change that was being looked at during the panic still wakes both.
    #[derive(Resource, Default)]
    struct Woken(Vec<Entity>);
    #[derive(Component)]
    struct Sleeper;
    let sleep = |turn: Turn<Sleeper>, mut woken: ResMut<Woken>| {
        woken.0.push(turn.entity());
        Wait::key(Kept::<L>::new(KEY))
    };
    let stage = || {
        let mut world = World::new();
        world.init_resource::<Woken>();
        world.add_actor(sleep);
        let sleepers = Vec::from_iter(world.spawn_batch([Sleeper, Sleeper]));
        world.run_round();
        world.insert_resource(Woken::default());
        world.spawn(Kept::<L>::new(KEY));
        (world, sleepers)
    };
    let round = |(world, _): &mut (World, _)| _ = world.run_round();
    fuse::at_every_call(stage, round, |(mut world, sleepers), _| {
        (0..2).for_each(|_| _ = world.run_round());
        let woken = &world.resource::<Woken>().0;
        assert!(sleepers.iter().all(|it| woken.contains(it)), "{woken:?}");
    });
}

fn rewinding_waits<L: Layout>() {
    let stage = || {
        let mut stage = stirred::<L>();
        stage.world.run_round();
        stage
    };
    let rewind = |it: &mut Stage<L>| {
        it.world.rewind(it.checkpoints[2].0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(stage, rewind, |mut stage, blown| {
        assert_eq!((stage.world.round(), stage.world.run_round()), (1, 0));
        finish(stage, blown);
    });
    let detour = || {
        let mut stage = stage();
        stage.checkpoint();
        stage.world.seek(stage.checkpoints[0].0).unwrap();
        stage.world.run_round();
        stage.world.insert_resource(Shared::<L>::new(5));
        stage
    };
    let redo = |it: &mut Stage<L>| {
        it.world.seek(it.checkpoints[2].0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(detour, redo, |mut stage, blown| {
        assert_eq!((stage.world.round(), stage.world.run_round()), (1, 0));
        stage.checkpoints.truncate(3);
        finish(stage, blown);
    });
    let end_the_sleepers_ahead = |it: &mut Stage<L>| {
        it.checkpoints.truncate(1);
        it.world.rewind(it.checkpoints[0].0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(detour, end_the_sleepers_ahead, Stage::finish);
    let forget = |it: &mut Stage<L>| {
        it.checkpoints.clear();
        it.world.forget_all();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(stage, forget, finish);
}

fn saving_waits<L: Layout>() {
    fuse::at_every_call(
        || (stirred::<L>(), None),
        |(stage, loaded)| *loaded = Some(copy::<L>(&stage.world)),
        |(stage, loaded), blown| {
            let mut loaded = loaded.unwrap_or_else(|| copy::<L>(&stage.world));
            loaded.add_actor(watch::<L>);
            assert_eq!(loaded.run_round(), 2);
            finish(stage, blown);
        },
    );
}
