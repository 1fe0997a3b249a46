//! However `par_iter` cuts its work, each row comes once.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::panic_message;

#[test]
fn a_batch_size_of_zero_is_refused() {
    let (world, _) = settled::<Plain>(10);
    let mut query = world.query::<&Plain>();
    let message = panic_message(|| query.par_iter(&world).batch_size(0).for_each(|_| {}));
    assert_mentions(&message, "batch");
}

#[test]
fn every_batch_size_visits_each_changed_row_once() {
    for batch in [1, 7, 64, 1_000, usize::MAX] {
        let (mut world, all) = settled::<(Page16, Page256)>(3_000);
        // A dense run, then scattered rows.
        let chosen: Vec<_> = all[..700]
            .iter()
            .chain(all[700..].iter().step_by(90))
            .copied()
            .collect();
        for &entity in &chosen {
            write::<Page16>(&mut world, entity);
        }
        let mut query = world.query_filtered::<&mut Page256, Changed<Page16>>();
        query
            .par_iter_mut(&mut world)
            .batch_size(batch)
            .for_each(|mut target| {
                let raised = target.value() + 10_000;
                target.set(raised);
            });
        assert_eq!(matching::<Changed<Page256>>(&world), chosen);
        let visits = |&entity| world.get::<Page256>(entity).unwrap().value() / 10_000;
        assert!(chosen.iter().map(visits).all(|count| count == 1));
    }
}
