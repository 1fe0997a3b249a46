//! Finds the entities on which something has changed since the last run.

use std::{any::TypeId, marker::PhantomData, sync::Arc};

use super::{Inherit, Links, progress::Progress};
use crate::{
    base::{entity::Entity, sync::AtomicU64, tick::NEVER},
    component::{
        Component, TypeKey,
        change::{Bits, WORD},
    },
    system::{CatchUp, ParamState, SystemParam, following},
    world::{ClaimedTypes, TableWord, World},
};

/// They are alive. One may be listed several times.
pub(super) struct Seeds<'s, G> {
    /// Those whose table shows that they have no link.
    pub roots: &'s [Entity],
    pub others: &'s [Entity],
    pub progress: &'s Progress,
    inherited: PhantomData<fn() -> G>,
}

struct SeedFinder {
    roots: Vec<Entity>,
    others: Vec<Entity>,
    progress: Arc<Progress>,
}

impl SeedFinder {
    /// Uses nothing up, as the run may be skipped or panic. `link` is the type of links, if tables hold those.
    fn find(&mut self, types: ClaimedTypes<'_>, link: Option<TypeId>, simulated: bool) {
        let (world, roots, others) = (types.cell(), &mut self.roots, &mut self.others);
        (*roots, *others) = (Vec::new(), Vec::new());
        // If the index has a new occupant, that and all below it are new too.
        let lost = |index| others.extend(world.directory().occupant(index).map(|it| it.0));
        let last_run = (self.progress.bookmark(simulated)).peek(world.events(), lost);
        let since = last_run.map_or((NEVER, false), |tick| (world.stamp_of(tick), simulated));
        let written = |TableWord { table, word, mask }| {
            let table = &world.tables()[table];
            let entities = &table.entities()[word as usize * WORD..];
            let are_roots = link.is_some_and(|link| table.column_of(link).is_none());
            let seeds = if are_roots { &mut *roots } else { &mut *others };
            match mask {
                u64::MAX => seeds.extend_from_slice(&entities[..WORD]),
                _ => seeds.extend(Bits(mask).map(|bit| entities[bit])),
            }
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
            roots: Vec::new(),
            others: Vec::new(),
            progress: Progress::of(world, inherited.id, &inputs),
        };
        following::<Self::Static, Links<'static, 'static, G>, _>(world, inputs.into(), finder)
    }
}

impl<G: Inherit> CatchUp<Seeds<'static, G>, Links<'static, 'static, G>> for SeedFinder {
    fn catch_up(&mut self, links: Links<'_, '_, G>, types: ClaimedTypes<'_>, _: &Arc<AtomicU64>) {
        let link = (!G::Along::SPARSE).then(TypeId::of::<G::Along>);
        self.find(types, link, links.window().simulated);
    }

    fn lend<'a>(&'a self, _: Links<'a, 'a, G>) -> Seeds<'a, G> {
        Seeds {
            roots: &self.roots,
            others: &self.others,
            progress: &self.progress,
            inherited: PhantomData,
        }
    }
}
