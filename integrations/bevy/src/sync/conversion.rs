//! Calls the user's functions for what changed, and writes their results to the twins.

use std::sync::Arc;

use bevy_ecs::{bundle::NoBundleEffect, prelude::*};
use pagemark::all as pm;

use super::ALWAYS_VALID;
use crate::Twins;

/// A function from the query data `D` to `B`. Users cannot name this trait. As a plain `Fn` bound, it would
/// tie a closure's parameter to one lifetime.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot convert pagemark's components",
    note = "give it one parameter and write out its type: `&T`, `Option<&T>`, pagemark's `Entity`, or a tuple of those"
)]
pub trait ConvertFn<D: pm::QueryData, B>: Send + Sync + 'static {
    /// Calls the function.
    fn convert(&self, item: D::Item<'_>) -> B;
}

impl<D: pm::QueryData, B, C: Send + Sync + 'static> ConvertFn<D, B> for C
where
    // The first bound lets the compiler infer `D`. The second is the one that is called.
    C: Fn(D) -> B + Fn(D::Item<'_>) -> B,
{
    fn convert(&self, item: D::Item<'_>) -> B {
        fn call<Item, B>(function: &impl Fn(Item) -> B, item: Item) -> B {
            function(item)
        }
        call::<D::Item<'_>, B>(self, item)
    }
}

/// Adds the edits of one function. It is given the twins that stay, and the sources that will get a new one.
pub(super) type Converter =
    Box<dyn FnMut(&pm::World, &Twins, &[pm::Entity], &mut Edits) + Send + Sync>;

type Edit = Box<dyn FnOnce(&mut World)>;

#[derive(Default)]
pub(super) struct Edits {
    removals: Vec<Edit>,
    inserts: Vec<Edit>,
}

impl Edits {
    /// Removals go first, since one function may take over a component from another.
    pub fn apply(self, world: &mut World) {
        for edit in self.removals.into_iter().chain(self.inserts) {
            edit(world);
        }
    }
}

/// One call of [`PagemarkPlugin::convert`](crate::PagemarkPlugin::convert).
#[derive(Clone)]
pub(crate) struct Conversion(Arc<dyn Fn(&mut pm::World) -> Converter + Send + Sync>);

impl Conversion {
    pub fn new<D, F, B>(function: impl ConvertFn<D, B>) -> Self
    where
        D: pm::ChangesData + 'static,
        F: pm::ChangesFilter + 'static,
        B: Bundle<Effect: NoBundleEffect>,
    {
        let function = Arc::new(function);
        Self(Arc::new(move |simulation| {
            let function = function.clone();
            let mut reader =
                pm::SystemState::<(pm::QueryChanges<D, F>, pm::Query<D, F>)>::new(simulation);
            Box::new(move |simulation, twins, arriving, edits| {
                let (changes, query) = reader.get(simulation).expect(ALWAYS_VALID);
                let lacking = Vec::from_iter(changes.left().filter_map(|it| twins.get(it)));
                let items = || changes.entered().chain(changes.updated());
                // The look-ups have a loop of their own, so that their cache misses overlap.
                let targets = Vec::from_iter(items().map(|(source, _)| twins.get(source)));
                let changed = (targets.into_iter().zip(items()))
                    .filter_map(|(twin, (_, item))| Some((twin?, function.convert(item))));
                let changed = Vec::from_iter(changed);
                let new = (arriving.iter().zip(query.iter_many(arriving)))
                    .filter_map(|(&source, item)| Some((source, function.convert(item.ok()?))));
                let new = Vec::from_iter(new);

                (edits.removals).push(Box::new(move |world| remove::<B>(world, &lacking)));
                (edits.inserts).push(Box::new(move |world| insert(world, changed, new)));
            })
        }))
    }

    pub(super) fn start(&self, simulation: &mut pm::World) -> Converter {
        self.0(simulation)
    }
}

fn remove<B: Bundle>(world: &mut World, twins: &[Entity]) {
    for &twin in twins {
        if let Ok(mut twin) = world.get_entity_mut(twin) {
            twin.remove::<B>();
        }
    }
}

fn insert<B: Bundle<Effect: NoBundleEffect>>(
    world: &mut World,
    mut batch: Vec<(Entity, B)>,
    by_source: Vec<(pm::Entity, B)>,
) {
    let twins = world.resource::<Twins>();
    let with_twin = |(source, bundle)| Some((twins.get(source)?, bundle));
    batch.extend(by_source.into_iter().filter_map(with_twin));
    // The error only lists the twins that an observer has despawned. The next sync replaces those.
    _ = world.try_insert_batch(batch);
    world.flush();
}
