//! The figures that are counted, and so are the same in every run.

use crate::game::{Edits, Game, Scene};
use crate::ours::Pagemark;
use crate::side::Side;

/// Enough for an average, and few enough that despawns leave most of the world.
const TICKS: usize = 20;

/// The bytes of the server's messages to one client in one tick.
pub fn message_bytes<S: Side>(scene: Scene, edits: Edits) -> f64 {
    let mut game = Game::<S>::joined(scene);
    let bytes: usize = (0..TICKS).map(|_| game.tick(edits)).sum();
    game.check();
    bytes as f64 / (TICKS * scene.clients) as f64
}

/// The bytes of the server's whole packets to one client, in a tick that changes nothing.
pub fn idle_packet_bytes(scene: Scene) -> f64 {
    const IDLE_TICKS: usize = 600;
    let mut game = Game::<Pagemark>::joined(scene);
    let before = game.side.packet_bytes;
    (0..IDLE_TICKS).for_each(|_| _ = game.tick(Edits::default()));
    game.check();
    (game.side.packet_bytes - before) as f64 / (IDLE_TICKS * scene.clients) as f64
}

/// The ticks that a join takes, and its message bytes for each entity.
pub fn join<S: Side>(scene: Scene) -> (f64, f64) {
    let mut game = Game::<S>::before_join(scene);
    let (ticks, bytes) = game.join();
    game.check();
    (ticks as f64, bytes as f64 / scene.entities as f64)
}

/// The server's heap for each entity, after a few ticks of play.
pub fn heap_bytes<S: Side>(scene: Scene, edits: Edits) -> f64 {
    let mut game = Game::<S>::joined(scene);
    (0..3).for_each(|_| _ = game.tick(edits));
    game.check();
    game.side.server_bytes() as f64 / scene.entities as f64
}
