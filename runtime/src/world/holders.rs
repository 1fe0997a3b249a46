//! State outside the storage whose memory the world counts and gives back.

use super::World;
use crate::component::private_resource;

#[derive(Clone, Copy)]
pub(crate) struct Holder {
    /// What it holds for checkpoints.
    pub history_bytes: fn(&World) -> usize,
    pub shrink_to_fit: fn(&mut World),
}

#[derive(Default)]
struct Holders(Vec<Holder>);

private_resource!(Holders);

impl World {
    pub(crate) fn add_holder(&mut self, holder: Holder) {
        self.get_resource_or_init::<Holders>().0.push(holder);
    }

    pub(crate) fn holders(&self) -> &[Holder] {
        self.get_resource::<Holders>().map_or(&[], |all| &all.0)
    }
}
