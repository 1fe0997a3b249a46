//! Finds the entities on which something has changed since the last run.

use std::{marker::PhantomData, sync::Arc};

use super::{Inherit, Links, progress::Progress};
use crate::{
    base::{entity::Entity, sync::AtomicU64, tick::NEVER},
    component::{
        TypeKey,
        change::{Bits, WORD},
    },
    system::{CatchUp, ParamState, SystemParam, following},
    world::{ClaimedTypes, TableWord, World},
};

pub(super) struct Seeds<'s, G> {
    /// They are alive. One may be listed several times.
    pub entities: &'s [Entity],
    pub progress: &'s Progress,
    inherited: PhantomData<fn() -> G>,
}

struct SeedFinder {
    entities: Vec<Entity>,
    progress: Arc<Progress>,
}

impl SeedFinder {
    /// Uses nothing up, as the run may be skipped or panic.
    fn find(&mut self, types: ClaimedTypes<'_>, simulated: bool) {
        let (world, seeds) = (types.cell(), &mut self.entities);
        *seeds = Vec::new();
        // If the index has a new occupant, that and all below it are new too.
        let lost = |index| seeds.extend(world.directory().occupant(index).map(|it| it.0));
        let last_run = (self.progress.bookmark(simulated)).peek(world.events(), lost);
        let since = last_run.map_or((NEVER, false), |tick| (world.stamp_of(tick), simulated));
        let written = |TableWord { table, word, mask }| {
            let entities = &world.tables()[table].entities()[word as usize * WORD..];
            seeds.extend(Bits(mask).map(|bit| entities[bit]));
        };
        types.for_each_newer(since, |_| true, written);
    }
}

impl<'s, G: Inherit> SystemParam for Seeds<'s, G> {
    type Static = Seeds<'static, G>;
    type Item<'a> = Seeds<'a, G>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'s, G> {
        let inherited = TypeKey::of::<G>();
        let inputs = [
            TypeKey::of::<G::Local>(),
            TypeKey::of::<G::Along>(),
            inherited,
        ];
        let finder = SeedFinder {
            entities: Vec::new(),
            progress: Progress::of(world, inherited.id, &inputs),
        };
        following::<Self::Static, Links<'static, 'static, G>, _>(world, inputs.into(), finder)
    }
}

impl<G: Inherit> CatchUp<Seeds<'static, G>, Links<'static, 'static, G>> for SeedFinder {
    fn catch_up(&mut self, links: Links<'_, '_, G>, types: ClaimedTypes<'_>, _: &Arc<AtomicU64>) {
        self.find(types, links.window().simulated);
    }

    fn lend<'a>(&'a self, _: Links<'a, 'a, G>) -> Seeds<'a, G> {
        Seeds {
            entities: &self.entities,
            progress: &self.progress,
            inherited: PhantomData,
        }
    }
}
