//! `Hash`, `Eq`, `Ord`, `Clone`, `Indexer::key` and serde's traits, in all that reads a world.

use crate::{fuse, probe::*, stage::*};
use pagemark::{prelude::*, snapshot::Loaded};

for_each_layout!(building_indexes catching_up looking_up reading_the_past saving_and_loading);

fn building_indexes<L: Layout>() {
    at_every_call::<L>(&[Setting::Bare], Stage::assert_consistent);
}

fn catching_up<L: Layout>() {
    let stage = || {
        let mut stage = Stage::<L>::new(Setting::Readers);
        stage
            .world
            .entity_mut(stage.wholes[1])
            .insert(whole::<L>(4));
        stage.world.entity_mut(stage.part).insert(whole::<L>(1));
        stage.world.despawn(stage.wholes[0]);
        stage.world.insert_resource(Shared::<L>::new(5));
        stage.world.wait_reclaimed();
        stage
    };
    fuse::at_every_call(stage, Stage::assert_consistent, Stage::finish);
}

fn looking_up<L: Layout>() {
    fn look_up<L: Layout>(
        hashed: Index<Kept<L>, (), ByValue>,
        ordered: Index<Plain<L>, (), ByProbe>,
    ) {
        let (kept, from) = (Kept::new(1), Probe::new(1));
        assert!(hashed.get(&kept).len() >= 2);
        assert!(ordered.range(from..).count() >= 2);
    }
    at_every_call::<L>(ALL, |it| it.world.run_system_cached(look_up::<L>).unwrap());
}

fn reading_the_past<L: Layout>() {
    at_every_call::<L>(HISTORY, |it| {
        let (checkpoint, (_, [kept, _], _)) = &it.checkpoints[0];
        let past = it.world.past(*checkpoint).unwrap();
        assert_eq!(
            past.get::<Kept<L>>(it.part).unwrap().0.get(),
            kept[&it.part]
        );
        assert_eq!(past.iter::<Kept<L>>().count(), kept.len());
        assert_eq!(past.changes::<Kept<L>>().count(), 1);
        assert_eq!(it.world.versions::<Kept<L>>(it.part).count(), 1);
    });
}

pub fn copy<L: Layout>(world: &World) -> World {
    let file = bincode::serialize(&world.snapshot::<Saved<L>>().unwrap()).unwrap();
    let loaded: Loaded<Saved<L>> = bincode::deserialize(&file).unwrap();
    loaded.into_world()
}

fn saving_and_loading<L: Layout>() {
    let stage = || (Stage::<L>::new(Setting::ReadersAndHistory), None);
    fuse::at_every_call(
        stage,
        |(stage, loaded)| *loaded = Some(copy::<L>(&stage.world)),
        |(stage, loaded), blown| {
            let loaded = loaded.unwrap_or_else(|| copy::<L>(&stage.world));
            assert_eq!(restored::<L>(&loaded), restored::<L>(&stage.world));
            stage.finish(blown);
        },
    );
}
