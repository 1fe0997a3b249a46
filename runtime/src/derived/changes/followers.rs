//! A world's list of its readers of changes, which tells them of checkpoints.

use std::sync::{Arc, Weak};

use crate::{
    base::{memory::push_weak, panics::FirstPanic},
    component::{history::HistoryEvent, private_resource},
    storage::Events,
    world::{Extension, World},
};

/// A reader's state, without its ledger's type.
pub(super) trait AnyFollower: Send + Sync {
    fn follow(&self, event: HistoryEvent, events: &Events);
    fn history_bytes(&self) -> usize;
    fn shrink_to_fit(&self);
}

#[derive(Default)]
pub(super) struct Followers {
    ordinary: Vec<Weak<dyn AnyFollower>>,
    simulated: Vec<Weak<dyn AnyFollower>>,
}

private_resource!(Followers);

impl Followers {
    pub fn add(world: &mut World, follower: Weak<dyn AnyFollower>, simulated: bool) {
        if !world.contains_resource::<Self>() {
            world.init_resource::<Self>();
            world.register_extension(Extension {
                follow: Self::follow,
                history_bytes: |world| Self::simulated(world).map(|it| it.history_bytes()).sum(),
                shrink_to_fit: Self::shrink_to_fit,
                ..Extension::of::<Self>()
            });
        }
        let this = world.resource_mut::<Self>().into_inner();
        let list = if simulated {
            &mut this.simulated
        } else {
            &mut this.ordinary
        };
        push_weak(list, follower);
    }

    fn simulated(world: &World) -> impl Iterator<Item = Arc<dyn AnyFollower>> {
        (world.resource::<Self>().simulated.iter()).filter_map(Weak::upgrade)
    }

    fn follow(world: &mut World, event: HistoryEvent) {
        let mut first_panic = FirstPanic::default();
        for follower in Self::simulated(world) {
            first_panic.catch(|| follower.follow(event, world.cell().events()));
        }
        first_panic.resume();
    }

    fn shrink_to_fit(world: &mut World) {
        let this = world.resource_mut::<Self>().into_inner();
        for list in [&mut this.ordinary, &mut this.simulated] {
            list.retain(|it| it.upgrade().inspect(|it| it.shrink_to_fit()).is_some());
            list.shrink_to_fit();
        }
    }
}
