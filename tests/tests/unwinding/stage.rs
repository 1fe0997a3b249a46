//! A small world with readers of every kind, all of which must agree with it after a panic.

use crate::{
    fuse::{self, Blown},
    probe::*,
};
use pagemark::{checksum::Checksums, prelude::*};
use std::{collections::BTreeMap, marker::PhantomData};

pub type Numbers = BTreeMap<Entity, u32>;

pub fn scan<T: Holder>(world: &World) -> Numbers {
    let mut query = world.query::<(Entity, &T)>();
    let number = |(entity, held): (Entity, &T)| {
        assert!(std::ptr::eq(held, world.get::<T>(entity).unwrap()));
        (entity, held.probe().get())
    };
    query.iter(world).map(number).collect()
}

/// A copy that is kept up from changes and removals alone.
fn mirror<T: Holder>(
    mut copy: Local<Numbers>,
    changed: Query<(Entity, &T), Changed<T>>,
    mut removed: RemovedComponents<T>,
) -> Numbers {
    removed.read().for_each(|entity| _ = copy.remove(&entity));
    copy.extend(
        changed
            .iter()
            .map(|(entity, it)| (entity, it.probe().get())),
    );
    copy.clone()
}

fn assert_followed<T: Holder>(world: &mut World) {
    let numbers = scan::<T>(world);
    assert_eq!(world.run_system_cached(mirror::<T>).unwrap(), numbers);
    let mut by_number = Vec::from_iter(numbers.keys().copied());
    by_number.sort_by_key(|entity| numbers[entity]);
    let index = world.index_filtered::<T, (), ByProbe>();
    assert_eq!(
        Vec::from_iter(index.range::<Probe<T::Layout>, _>(..)),
        by_number
    );
}

fn checksums<L: Layout>() -> Checksums {
    (Checksums::new().component::<Kept<L>>("kept"))
        .component::<Sparse<L>>("sparse")
        .resource::<Shared<L>>("shared")
}

/// What a rewind restores: the order of entities, who has which types, and the values with history.
pub type Restored = (Vec<(Entity, bool, bool)>, [Numbers; 2], Option<u32>);

pub fn restored<L: Layout>(world: &World) -> Restored {
    let mut everyone = world.query::<(Entity, Has<Plain<L>>, Has<Released<L>>)>();
    (
        everyone.iter(world).collect(),
        [scan::<Kept<L>>(world), scan::<Sparse<L>>(world)],
        world.get_resource::<Shared<L>>().map(|it| it.0.get()),
    )
}

/// What a stage has beside its entities. Each takes edits down another path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Bare,
    Readers,
    History,
    ReadersAndHistory,
}

pub struct Stage<L> {
    pub world: World,
    /// They have every component, and the first has rows after it.
    pub wholes: [Entity; 3],
    /// It has only `Kept`.
    pub part: Entity,
    pub checkpoints: Vec<(Checkpoint, Restored)>,
    pub checksums: Checksums,
    layout: PhantomData<L>,
}

impl<L: Layout> Stage<L> {
    pub fn new(setting: Setting) -> Self {
        let mut world = World::new();
        world.insert_resource(Shared::<L>::new(0));
        let mut stage = Self {
            wholes: [0, 1, 1].map(|number| world.spawn(whole::<L>(number)).id()),
            part: world.spawn(Kept::<L>::new(2)).id(),
            world,
            checkpoints: Vec::new(),
            checksums: checksums::<L>(),
            layout: PhantomData,
        };
        if matches!(setting, Setting::History | Setting::ReadersAndHistory) {
            stage.checkpoint();
            let mut kept = stage.world.get_mut::<Kept<L>>(stage.part).unwrap();
            *kept.fields()._0() = Probe::new(3);
            stage.checkpoint();
        }
        if matches!(setting, Setting::Readers | Setting::ReadersAndHistory) {
            stage.assert_consistent();
        }
        stage
    }

    pub fn checkpoint(&mut self) {
        let checkpoint = self.world.checkpoint();
        self.checkpoints
            .push((checkpoint, restored::<L>(&self.world)));
    }

    /// Brings every reader up to date, and compares it with a scan.
    pub fn assert_consistent(&mut self) {
        let world = &mut self.world;
        assert_followed::<Plain<L>>(world);
        assert_followed::<Sparse<L>>(world);
        let numbers = scan::<Kept<L>>(world);
        assert_eq!(world.run_system_cached(mirror::<Kept<L>>).unwrap(), numbers);
        let mut indexed = Numbers::new();
        for (key, holders) in world.index_filtered::<Kept<L>, (), ByValue>().iter() {
            holders.for_each(|entity| assert_eq!(indexed.insert(entity, key.0.get()), None));
        }
        assert_eq!(indexed, numbers);
        assert_eq!(
            self.checksums.checksum(world),
            checksums::<L>().checksum(world)
        );
    }

    /// Checks the world, goes on using it, and rewinds to each checkpoint.
    pub fn finish(mut self, blown: Blown) {
        self.world.wait_reclaimed();
        let reported = self.world.take_reclaim_panics().len();
        assert_eq!(reported, usize::from(blown == Blown::Caught), "{blown:?}");
        self.assert_consistent();

        let everyone = Vec::from_iter(self.world.query::<Entity>().iter(&self.world));
        self.world.spawn(whole::<L>(7));
        for (nth, entity) in everyone.into_iter().enumerate() {
            match nth % 3 {
                0 => _ = self.world.entity_mut(entity).insert(whole::<L>(8)),
                1 => assert!(self.world.despawn(entity)),
                _ => _ = self.world.entity_mut(entity).remove::<Whole<L>>(),
            }
        }
        self.world.clear_trackers();
        self.assert_consistent();
        while let Some((checkpoint, expected)) = self.checkpoints.pop() {
            self.world.rewind(checkpoint).unwrap();
            assert_eq!(restored::<L>(&self.world), expected);
            self.assert_consistent();
        }
    }
}

/// Lets each call of `action` into user code panic in turn, the reclaimer's included.
#[track_caller]
pub fn at_every_call<L: Layout>(settings: &[Setting], action: impl Fn(&mut Stage<L>)) {
    for &setting in settings {
        println!("{setting:?}, at {}", std::panic::Location::caller());
        let action = |stage: &mut Stage<L>| {
            action(stage);
            stage.world.wait_reclaimed();
        };
        fuse::at_every_call(|| Stage::new(setting), action, Stage::finish);
    }
}

pub const ALL: &[Setting] = &[Setting::Bare, Setting::Readers, Setting::ReadersAndHistory];
pub const HISTORY: &[Setting] = &[Setting::ReadersAndHistory];
