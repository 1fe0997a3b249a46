//! Commands that users define.

use crate::{
    base::entity::Entity,
    system::{BoxedError, Never},
    world::{EntityWorldMut, World},
};

/// An edit for [`Commands::queue`](crate::Commands::queue). Closures of `&mut World` are commands.
///
/// ```
/// # use pagemark::prelude::*;
/// fn clear(mut commands: Commands, all: Query<Entity>) {
///     let doomed: Vec<Entity> = all.iter().collect();
///     commands.queue(move |world: &mut World| {
///         world.despawn_batch(doomed);
///     });
/// }
///
/// let mut world = World::new();
/// world.spawn_empty();
/// world.run_system_once(clear).unwrap();
/// assert_eq!(world.entity_count(), 0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a command",
    note = "write `|world: &mut World| {{ .. }}`, returning `()` or a `Result`, and `move` what it needs into it"
)]
pub trait Command: Send + 'static {
    /// `()`, or a `Result`.
    type Out: CommandOutput;

    /// Makes the edit.
    fn apply(self, world: &mut World) -> Self::Out;
}

impl<F: FnOnce(&mut World) -> Out + Send + 'static, Out: CommandOutput> Command for F {
    type Out = Out;

    #[inline]
    fn apply(self, world: &mut World) -> Out {
        self(world)
    }
}

/// An edit for [`EntityCommands::queue`](crate::EntityCommands::queue). Closures of an
/// [`EntityWorldMut`] are entity commands.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity command",
    note = "write `|mut entity: EntityWorldMut| {{ .. }}`, returning `()` or a `Result`, and `move` what it needs into it"
)]
pub trait EntityCommand: Send + 'static {
    /// `()`, or a `Result`.
    type Out: CommandOutput;

    /// Makes the edit.
    fn apply(self, entity: EntityWorldMut<'_>) -> Self::Out;

    /// This edit of `entity`, as a command that fails if the entity does not exist.
    fn with_entity(self, entity: Entity) -> impl Command
    where
        Self: Sized,
    {
        move |world: &mut World| -> Result<(), BoxedError> {
            let error = self.apply(world.get_entity_mut(entity)?).into_error();
            error.map_or(Ok(()), Err)
        }
    }
}

impl<F, Out: CommandOutput> EntityCommand for F
where
    F: FnOnce(EntityWorldMut<'_>) -> Out + Send + 'static,
{
    type Out = Out;

    #[inline]
    fn apply(self, entity: EntityWorldMut<'_>) -> Out {
        self(entity)
    }
}

#[diagnostic::on_unimplemented(
    message = "a command cannot return `{Self}`",
    note = "return `()` or a `Result`; a `;` after the last expression discards its value"
)]
pub trait CommandOutput {
    fn into_error(self) -> Option<BoxedError>;
}

impl CommandOutput for () {
    #[inline]
    fn into_error(self) -> Option<BoxedError> {
        None
    }
}

impl CommandOutput for Never {
    fn into_error(self) -> Option<BoxedError> {
        self
    }
}

impl<T, E: Into<BoxedError>> CommandOutput for Result<T, E> {
    #[inline]
    fn into_error(self) -> Option<BoxedError> {
        self.err().map(Into::into)
    }
}
