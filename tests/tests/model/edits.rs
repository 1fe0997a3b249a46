//! Edits of structure: which entities exist, and which components they have.

use crate::run::Run;
use pagemark_tests::components::{Kind, Sample};

pub fn spawn<B: Sample>(run: &mut Run) {
    let count = run.burst().min(300);
    if run.rng.bool() {
        return spawn_batch::<B>(run, count);
    }
    run.touched = B::MASK;
    for _ in 0..count {
        let value = run.rng.u32(..);
        let entity = match run.rng.u8(..4) {
            0 => run.world.spawn_empty().insert(B::new(value)).id(),
            _ => run.world.spawn(B::new(value)).id(),
        };
        run.model.spawn(entity).insert::<B>(value);
    }
}

pub fn spawn_batch<B: Sample>(run: &mut Run, count: usize) {
    run.touched = B::MASK;
    let values = 0..count as u32;
    let entities: Vec<_> = run.world.spawn_batch(values.clone().map(B::new)).collect();
    assert_eq!(entities.len(), count);
    for (entity, value) in entities.into_iter().zip(values) {
        run.model.spawn(entity).insert::<B>(value);
    }
}

pub fn despawn(run: &mut Run) {
    for entity in run.pick() {
        let despawned = match run.rng.bool() {
            true => run.world.despawn(entity),
            false => run
                .world
                .get_entity_mut(entity)
                .map(|it| it.despawn())
                .is_ok(),
        };
        assert_eq!(despawned, run.model.despawn(entity));
    }
}

pub fn insert<B: Sample>(run: &mut Run) {
    run.touched = B::MASK;
    for entity in run.pick_live() {
        let value = run.rng.u32(..);
        run.world.entity_mut(entity).insert(B::new(value));
        run.model.row_mut(entity).unwrap().insert::<B>(value);
    }
}

/// Removes whichever of the bundle's components are there.
pub fn remove<B: Sample>(run: &mut Run) {
    run.touched = B::MASK;
    for entity in run.pick_live() {
        run.world.entity_mut(entity).remove::<B>();
        run.model.row_mut(entity).unwrap().remove::<B>();
    }
}

/// Takes both components or neither.
pub fn take<A: Kind, B: Kind>(run: &mut Run) {
    run.touched = <(A, B)>::MASK;
    for entity in run.pick_live() {
        let row = run.model.row_mut(entity).unwrap();
        let taken = run.world.entity_mut(entity).take::<(A, B)>();
        let expected = row.value::<A>().zip(row.value::<B>());
        assert_eq!(taken.map(|(a, b)| (a.value(), b.value())), expected);
        if expected.is_some() {
            row.remove::<(A, B)>();
        }
    }
}
