//! A watch needs a tracked type, and an actor must say when its next turn is.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "none")]
struct Scratch;

fn watcher(turn: Turn<Scratch>) -> Wait {
    Wait::changed::<Scratch>(turn.entity())
}

fn silent(_: Turn<Scratch>) {}

fn main() {
    World::new().add_actor(silent);
}
