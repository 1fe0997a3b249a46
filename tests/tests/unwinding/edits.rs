//! `Drop`, `Clone`, `Eq`, iterators and `reclaim` functions, in edits and in history.

use crate::{
    fuse::{self, burn, burning},
    probe::*,
    stage::*,
};
use pagemark::prelude::*;

for_each_layout!(spawning inserting removing writing resources rewinding seeking forgetting dropping_the_world);

fn spawning<L: Layout>() {
    at_every_call::<L>(ALL, |it| {
        _ = it.world.spawn_batch(burning(0..3).map(whole::<L>))
    });
    // With the number known beforehand.
    let bundles = || (0..3).inspect(|_| burn()).map(whole::<L>);
    at_every_call::<L>(ALL, |it| _ = it.world.spawn_batch(bundles()));
}

fn inserting<L: Layout>() {
    at_every_call::<L>(ALL, |it| {
        for entity in [it.wholes[0], it.part, it.part] {
            it.world.entity_mut(entity).insert(whole::<L>(5));
        }
    });
    at_every_call::<L>(ALL, |it| {
        let entities = burning([it.wholes[0], Entity::PLACEHOLDER, it.part, it.part]);
        it.world
            .try_insert_batch(entities.map(|entity| (entity, whole::<L>(5))));
    });
}

fn removing<L: Layout>() {
    at_every_call::<L>(ALL, |it| {
        it.world
            .remove_batch::<Whole<L>>(burning([it.wholes[0], it.part, it.wholes[2]]));
    });
    at_every_call::<L>(ALL, |it| {
        _ = it
            .world
            .entity_mut(it.wholes[0])
            .take::<(Kept<L>, Sparse<L>)>();
        it.world.entity_mut(it.wholes[1]).remove::<Whole<L>>();
        it.world.despawn(it.wholes[2]);
    });
    at_every_call::<L>(ALL, |it| {
        it.world
            .despawn_batch(burning([it.wholes[0], it.part, it.wholes[2]]));
    });
}

fn write<L: Layout>((mut kept, mut sparse): (Mut<Kept<L>>, Mut<Sparse<L>>)) {
    *kept.fields()._0() = Probe::new(4);
    kept.set_if_neq(Kept::new(5));
    *sparse = Sparse::new(6);
}

fn writing<L: Layout>() {
    let query = World::query::<(&mut Kept<L>, &mut Sparse<L>)>;
    at_every_call::<L>(ALL, |it| {
        query(&it.world).iter_mut(&mut it.world).for_each(write)
    });
    at_every_call::<L>(HISTORY, |it| {
        (query(&it.world).par_iter_mut(&mut it.world).batch_size(1)).for_each(write);
    });
    at_every_call::<L>(HISTORY, |it| {
        for (mut kept, mut sparse) in query(&it.world).slices_mut(&mut it.world) {
            kept.fill(Kept::new(4));
            sparse.fill(Sparse::new(5));
        }
    });
    at_every_call::<L>(HISTORY, |it| {
        let mut query = query(&it.world);
        let mut rows = query
            .iter_many_mut(&mut it.world, burning(it.wholes))
            .unwrapped();
        while let Some(row) = rows.fetch_next() {
            write(row);
        }
    });
}

fn resources<L: Layout>() {
    at_every_call::<L>(ALL, |it| {
        it.world.resource_scope(|world, mut lent: Mut<Shared<L>>| {
            world.insert_resource(Shared::<L>::new(4));
            *lent = Shared::new(5);
        });
        it.world.insert_resource(Shared::<L>::new(6));
        it.world.remove_resource::<Shared<L>>();
    });
}

/// A stage whose newest checkpoint has an edit of each kind after it.
fn branched<L: Layout>(setting: Setting) -> Stage<L> {
    let mut stage = Stage::<L>::new(setting);
    let world = &mut stage.world;
    world.entity_mut(stage.part).insert(whole::<L>(4));
    world
        .query::<(&mut Kept<L>, &mut Sparse<L>)>()
        .iter_mut(world)
        .for_each(write);
    world.despawn(stage.wholes[0]);
    world.spawn(whole::<L>(5));
    world.insert_resource(Shared::<L>::new(6));
    world.write_message(Letter::<L>(Probe::new(7)));
    world.wait_reclaimed();
    stage
}

fn rewinding<L: Layout>() {
    let rewind = |it: &mut Stage<L>| {
        it.checkpoints.truncate(1);
        it.world.rewind(it.checkpoints[0].0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(
        || branched(Setting::ReadersAndHistory),
        rewind,
        |stage, blown| {
            assert_eq!(restored::<L>(&stage.world), stage.checkpoints[0].1);
            stage.finish(blown);
        },
    );
}

/// Each call ends some values: those of a detour, and then those that lay ahead.
fn seeking<L: Layout>() {
    let stage = || {
        let mut stage = branched::<L>(Setting::ReadersAndHistory);
        stage.checkpoint();
        stage.world.seek(stage.checkpoints[0].0).unwrap();
        stage
            .world
            .entity_mut(stage.wholes[0])
            .insert(whole::<L>(8));
        stage.world.spawn(whole::<L>(9));
        stage.world.write_message(Letter::<L>(Probe::new(9)));
        stage.world.wait_reclaimed();
        stage
    };
    let finish = |stage: Stage<L>, blown| {
        let (_, expected) = stage.checkpoints.last().unwrap();
        assert_eq!(restored::<L>(&stage.world), *expected);
        stage.finish(blown);
    };
    let redo = |it: &mut Stage<L>| {
        it.world.seek(it.checkpoints.last().unwrap().0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(stage, redo, finish);
    let redo_one_and_end_the_rest = |it: &mut Stage<L>| {
        it.checkpoints.truncate(2);
        it.world.rewind(it.checkpoints[1].0).unwrap();
        it.world.wait_reclaimed();
    };
    fuse::at_every_call(stage, redo_one_and_end_the_rest, finish);
}

fn forgetting<L: Layout>() {
    for all in [false, true] {
        let stage = || {
            let mut stage = branched::<L>(Setting::ReadersAndHistory);
            stage.checkpoint();
            stage.checkpoints.drain(..2 + usize::from(all));
            stage
        };
        let forget = |it: &mut Stage<L>| {
            match it.checkpoints.first() {
                Some((newest, _)) => it.world.forget_before(*newest).unwrap(),
                None => it.world.forget_all(),
            }
            // This frees the message.
            (0..3).for_each(|_| it.world.clear_trackers());
            it.world.wait_reclaimed();
        };
        fuse::at_every_call(stage, forget, Stage::finish);
    }
}

/// Without indexes, whose `HashMap`s leak their other keys when one panics in its `Drop`.
fn dropping_the_world<L: Layout>() {
    fuse::at_every_call(
        || Some(branched::<L>(Setting::History)),
        |stage| drop(stage.take()),
        |_, _| {},
    );
}
