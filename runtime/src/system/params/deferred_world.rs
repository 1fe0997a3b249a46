//! `DeferredWorld` as a parameter, and its methods that need this layer.

use crate::{
    query::{Query, QueryData, QueryFilter, QueryState},
    system::{
        ParamState, SystemParam,
        access::DEFERRED_WORLD,
        commands::Commands,
        compose,
        messages::{Message, MessageId, MessageIds, Messages},
    },
    world::{DeferredWorld, World},
};

impl<'w> SystemParam for DeferredWorld<'w> {
    type Static = DeferredWorld<'static>;
    type Item<'a> = DeferredWorld<'a>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w> {
        let name = Some(DEFERRED_WORLD);
        compose::<Self::Static, &'static mut World, _, _>(world, name, (), |world, _| world.into())
    }
}

impl DeferredWorld<'_> {
    /// Commands that go to the [world's own queue](World::commands). Those of a hook are applied when
    /// its edit ends.
    #[inline]
    #[must_use]
    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.world.commands()
    }

    /// The query of `state` on this world. `World::query(&world)` makes a state.
    ///
    /// # Panics
    /// If the state is another world's.
    #[inline]
    #[track_caller]
    pub fn query<'s, D: QueryData, F: QueryFilter>(
        &mut self,
        state: &'s mut QueryState<D, F>,
    ) -> Query<'_, 's, D, F> {
        state.query_mut(self.world)
    }

    /// Sends a message, as [`World::write_message`] does.
    pub fn write_message<M: Message>(&mut self, message: M) -> Option<MessageId<M>> {
        self.world.write_message(message)
    }

    /// Sends the default message of its type.
    pub fn write_message_default<M: Message + Default>(&mut self) -> Option<MessageId<M>> {
        self.write_message(M::default())
    }

    /// Sends each message. The result is always `Some`.
    pub fn write_message_batch<M: Message>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> Option<MessageIds<M>> {
        Some((self.world.get_resource_or_init::<Messages<M>>()).write_batch(messages))
    }
}
