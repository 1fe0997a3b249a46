//! Commands that users define.

use crate::{
    system::{BoxedError, Never},
    world::World,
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
