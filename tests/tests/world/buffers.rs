//! A thread keeps the buffers of a few filtered queries for the next.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::heap;

#[test]
fn a_repeated_query_allocates_nothing_and_a_thread_keeps_few_buffers() {
    let (mut world, all) = settled::<Page16>(2_000);
    for &entity in all.iter().step_by(70) {
        write::<Page16>(&mut world, entity);
    }
    let mut query = world.query_filtered::<Entity, Changed<Page16>>();
    let before = heap::held();
    assert_eq!(query.iter(&world).count(), 29);
    let for_one = heap::held() - before;
    assert_eq!(heap::bytes_asked(|| query.iter(&world).count()), (29, 0));

    let mut queries = [(); 40].map(|()| world.query_filtered::<Entity, Changed<Page16>>());
    let before = heap::held();
    drop(queries.each_mut().map(|query| query.iter(&world)));
    let kept = heap::held() - before;
    assert!(kept < 10 * for_one, "{kept} bytes, and {for_one} for one");
}
