use std::sync::Arc;

use super::*;
use crate::{base::panics::injected::panic_after, storage::checked::Owned};

/// Has `go` panic after each of its steps in turn. It gets the first and the last checkpoint.
fn steps_of(go: impl Fn(&mut World, [Checkpoint; 2])) -> usize {
    let reached_a_panic = |&steps: &usize| {
        let (mut world, count) = (World::new(), Arc::new(()));
        let both = || (Owned::<false>::new(&count), Owned::<true>::new(&count));
        let [a, b, c] = [(); 3].map(|()| world.spawn(both()).id());
        let start = world.checkpoint();
        world.despawn(a);
        world.entity_mut(b).insert(both()).remove::<Owned<false>>();
        let reused = world.spawn(both()).id();
        let middle = world.checkpoint();
        world.entity_mut(b).remove::<Owned<true>>().insert(both());
        world.despawn_batch([c, reused]);

        let panicked = panic_after(steps, || go(&mut world, [start, middle]));
        world.storage.assert_whole();
        let expected = panicked.then_some(HistoryError::Forgotten);
        assert_eq!(world.rewind(start).err(), expected);
        world.spawn_batch((0..5).map(|_| both()));
        world.storage.assert_whole();
        drop(world);
        assert_eq!(Arc::strong_count(&count), 1);
        panicked
    };
    (0..).take_while(reached_a_panic).count()
}

#[test]
fn a_panic_between_any_two_steps_leaves_a_whole_world_without_history() {
    let rewind = steps_of(|world, [start, _]| world.rewind(start).unwrap());
    let there_and_back = steps_of(|world, [start, middle]| {
        world.seek(start).unwrap();
        world.spawn_empty();
        world.seek(middle).unwrap();
    });
    assert!(rewind > 12 && there_and_back > rewind + 8);
}
