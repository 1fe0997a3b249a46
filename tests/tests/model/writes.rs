//! Every way to reach a `Mut`, and everything that can be done with one.

use crate::expect::Admits;
use crate::model::Row;
use crate::run::Run;
use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::components::{Kind, Sample};
use std::sync::Mutex;

#[derive(Clone, Copy)]
enum Action {
    Read,
    Assign,
    IntoInner,
    Reborrow,
    SetChanged,
    SetIfNeq,
    Bypass,
}

/// What to do with each `Mut` of one edit. It depends on the entity alone, so threads can share it.
#[derive(Clone, Copy)]
struct Plan {
    action: Action,
    value: u32,
    /// One entity in this many gets the action; the others are only read.
    one_in: u64,
    salt: u64,
}

impl Plan {
    fn new(rng: &mut Rng, rarities: &[u64]) -> Self {
        use Action::*;
        let actions = [
            Read, Assign, Assign, Assign, IntoInner, Reborrow, SetChanged, SetIfNeq, Bypass,
        ];
        Self {
            action: rng.choice(actions).unwrap(),
            // Few values, so that `set_if_neq` often meets an equal one.
            value: rng.u32(..4),
            one_in: *rng.choice(rarities).unwrap(),
            salt: rng.u64(..),
        }
    }

    fn action(self, entity: Entity) -> Action {
        match Rng::with_seed(entity.to_bits() ^ self.salt).u64(..self.one_in) {
            0 => self.action,
            _ => Action::Read,
        }
    }

    /// Acts on the world, and returns the value found.
    fn perform<T: Kind + Bypass>(self, entity: Entity, mut target: Mut<T>) -> u32 {
        let found = target.value();
        match self.action(entity) {
            Action::Read => {}
            Action::Assign => target.set(self.value),
            Action::IntoInner => target.into_inner().set(self.value),
            Action::Reborrow => target.reborrow().set(self.value),
            Action::SetChanged => target.set_changed(),
            // A value made on a worker thread would be in that thread's drop ledger.
            Action::SetIfNeq if std::mem::needs_drop::<T>() => {
                if found != self.value {
                    target.set(self.value);
                }
            }
            Action::SetIfNeq => {
                let new = T::new(self.value);
                let differs = new.value() != found;
                assert_eq!(target.set_if_neq(new), differs);
            }
            Action::Bypass => target.bypass_change_detection().set(self.value),
        }
        found
    }

    /// Acts on the model, and returns the value found.
    fn record<T: Kind>(self, row: &mut Row) -> Option<u32> {
        let found = row.value::<T>()?;
        match self.action(row.entity) {
            Action::Read => {}
            Action::SetIfNeq if size_of::<T>() == 0 || found == self.value => {}
            Action::SetChanged => row.insert::<T>(found),
            Action::Bypass => row.set_unnoticed::<T>(self.value),
            _ => row.insert::<T>(self.value),
        }
        Some(found)
    }
}

/// Fetches chosen entities one by one.
pub fn point<T: Kind + Bypass>(run: &mut Run) {
    let entities = run.pick();
    let Run {
        world,
        model,
        rng,
        touched,
        ..
    } = run;
    *touched = <T as Sample>::MASK;
    let plan = Plan::new(rng, &[1, 1, 2]);
    let mut query = world.query::<(Entity, &mut T)>();
    let perform = |(entity, target): (Entity, Mut<T>)| plan.perform(entity, target);
    let mut record = |entity| plan.record::<T>(model.row_mut(entity)?);

    match rng.u8(..5) {
        0 => {
            for entity in entities {
                let found = world.get_mut::<T>(entity).map(|it| perform((entity, it)));
                assert_eq!(found, record(entity));
            }
        }
        1 => {
            for entity in entities {
                let found = (world.get_entity_mut(entity).ok())
                    .and_then(|mut handle| Some(perform((entity, handle.get_mut::<T>()?))));
                assert_eq!(found, record(entity));
            }
        }
        2 => {
            for entity in entities {
                assert_eq!(
                    query.get_mut(world, entity).ok().map(perform),
                    record(entity)
                );
            }
        }
        3 => {
            let mut items = query.iter_many_mut(world, &entities);
            for &entity in &entities {
                let item = items.fetch_next().expect("a result per entity");
                assert_eq!(item.ok().map(perform), record(entity));
            }
            assert!(items.fetch_next().is_none());
        }
        _ => {
            for &[a, b] in entities.as_chunks().0 {
                let found = query
                    .get_many_mut(world, [a, b])
                    .ok()
                    .map(|items| items.map(perform));
                let has = |entity| model.row(entity).is_some_and(With::<T>::admits);
                let expected = (a != b && has(a) && has(b)).then(|| {
                    [a, b].map(|it| plan.record::<T>(model.row_mut(it).unwrap()).unwrap())
                });
                assert_eq!(found, expected);
            }
        }
    }
}

/// Iterates over the rows that `F` admits, which may depend on the very ticks being written.
pub fn bulk<T: Kind + Bypass, F: QueryFilter + Admits>(run: &mut Run) {
    let Run {
        world,
        model,
        rng,
        touched,
        ..
    } = run;
    *touched = <T as Sample>::MASK;
    let plan = Plan::new(rng, &[1, 4, 100, 3_000]);
    let mut query = world.query_filtered::<(Entity, &mut T), F>();
    let perform = |(entity, target): (Entity, Mut<T>)| (entity, plan.perform(entity, target));

    let mut found = Vec::new();
    match rng.u8(..5) {
        0 => {
            for item in query.iter_mut(world) {
                found.push(perform(item));
            }
        }
        1 => query
            .iter_mut(world)
            .for_each(|item| found.push(perform(item))),
        2 => {
            let mut items = query.iter_mut(world);
            for _ in 0..rng.usize(..100) {
                found.extend(items.next().map(perform));
            }
            items.for_each(|item| found.push(perform(item)));
        }
        3 => {
            // The writes come after the iterator is gone.
            let items: Vec<_> = query.iter_mut(world).collect();
            found.extend(items.into_iter().rev().map(perform));
        }
        _ => {
            let shared = Mutex::new(&mut found);
            query.par_iter_mut(world).for_each(|item| {
                let done = perform(item);
                shared.lock().unwrap().push(done);
            });
        }
    }

    let mut visits = vec![None; model.rows.len()];
    for (entity, value) in found {
        let place = model.place(entity).expect("a live entity");
        assert_eq!(visits[place].replace(value), None, "{entity:?} came twice");
    }
    for (row, visit) in model.rows.iter_mut().zip(visits) {
        let expected = if F::admits(row) {
            plan.record::<T>(row)
        } else {
            None
        };
        assert_eq!(
            visit,
            expected,
            "{:?} under {}",
            row.entity,
            std::any::type_name::<(T, F)>()
        );
    }
}
