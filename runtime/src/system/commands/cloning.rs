//! Commands that clone an entity.

use super::EntityCommands;
use crate::world::{CloneRules, EntityClonerBuilder, OptIn, OptOut};

impl EntityCommands<'_> {
    /// Queues an [`EntityWorldMut::clone_and_spawn`](crate::EntityWorldMut::clone_and_spawn), and returns
    /// the commands of the clone. Applying it to a dead entity panics.
    pub fn clone_and_spawn(&mut self) -> EntityCommands<'_> {
        self.clone_by::<OptOut>(|_| {})
    }

    /// Like [`clone_and_spawn`](Self::clone_and_spawn), but `config` can leave components out, and
    /// take descendants in.
    pub fn clone_and_spawn_with_opt_out(
        &mut self,
        config: impl FnOnce(&mut EntityClonerBuilder<'_, OptOut>) + Send + 'static,
    ) -> EntityCommands<'_> {
        self.clone_by(config)
    }

    /// Like [`clone_and_spawn`](Self::clone_and_spawn), with only the components that `config` allows.
    pub fn clone_and_spawn_with_opt_in(
        &mut self,
        config: impl FnOnce(&mut EntityClonerBuilder<'_, OptIn>) + Send + 'static,
    ) -> EntityCommands<'_> {
        self.clone_by(config)
    }

    fn clone_by<Filter: 'static>(
        &mut self,
        config: impl FnOnce(&mut EntityClonerBuilder<'_, Filter>) + Send + 'static,
    ) -> EntityCommands<'_> {
        let (original, clone) = (self.id(), self.commands.spawn_empty().id());
        self.commands.queue.push(move |world, system| {
            if let Err(error) = world.get_entity(original) {
                world.despawn(clone);
                panic!("system `{system}` cannot clone an entity: {error}");
            }
            world.clone_onto(original, clone, &CloneRules::new(config));
        });
        self.commands.entity(clone)
    }
}
