//! State outside the storage that must keep up with checkpoints and rewinds.

use super::World;
use crate::component::{history::HistoryEvent, private_resource};

type Follower = fn(&mut World, HistoryEvent);

#[derive(Default)]
struct Followers(Vec<Follower>);

private_resource!(Followers);

impl World {
    /// Has `follower` told of every later history_event.
    pub(crate) fn follow_history(&mut self, follower: Follower) {
        self.get_resource_or_init::<Followers>().0.push(follower);
    }

    /// Like `follow_history`, ahead of the other followers.
    pub(crate) fn follow_history_first(&mut self, follower: Follower) {
        self.follow_history(follower);
        self.resource_mut::<Followers>().0.rotate_right(1);
    }

    /// Tells every follower, even if dropping a user's value panics in one.
    pub(crate) fn announce(&mut self, history_event: HistoryEvent) {
        self.storage.follow(history_event);
        self.frame_start.follow(history_event);
        let mut first_panic = crate::base::panics::FirstPanic::default();
        for place in 0..self
            .get_resource::<Followers>()
            .map_or(0, |followers| followers.0.len())
        {
            let follower = self.resource::<Followers>().0[place];
            first_panic.catch(|| follower(self, history_event));
        }
        first_panic.resume();
    }
}
