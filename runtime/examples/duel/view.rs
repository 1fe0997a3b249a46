//! The presentation: a second world, which follows the first through ordinary change detection.
//!
//! Sprites in the simulated world would take ids there, and the peers would no longer agree.

use std::collections::HashMap;

use pagemark::prelude::*;

use crate::game::{Position, Ship, WIDTH};

#[derive(Component)]
struct Sprite {
    x: i32,
    glyph: char,
}

#[derive(Default)]
pub struct View {
    world: World,
    /// The sprite of each simulated entity.
    sprites: HashMap<Entity, Entity>,
}

/// `None` for an entity that is gone.
type Update = (Entity, Option<Sprite>);

/// This is outside simulated time, so it sees a rollback as the rows that it altered.
fn updates(
    mut gone: RemovedComponents<Position>,
    moved: Query<(Entity, &Position, Option<&Ship>), Changed<Position>>,
) -> Vec<Update> {
    let moved = moved.iter().map(|(id, &Position(x), ship)| {
        let glyph = ship.map_or('-', |ship| ['A', 'B'][ship.player]);
        (id, Some(Sprite { x, glyph }))
    });
    // Removals come first, since an id that was undone may be in use again.
    gone.read().map(|id| (id, None)).chain(moved).collect()
}

impl View {
    pub fn follow(&mut self, game: &mut World) -> Result {
        for (id, sprite) in game.run_system_cached(updates)? {
            if let Some(sprite) = sprite {
                let spawn = || self.world.spawn_empty().id();
                let shown = *self.sprites.entry(id).or_insert_with(spawn);
                self.world.entity_mut(shown).insert(sprite);
            } else if let Some(shown) = self.sprites.remove(&id) {
                self.world.despawn(shown);
            }
        }
        Ok(())
    }

    /// Whether there is a sprite for each simulated entity, at its place, and no other.
    pub fn matches(&self, game: &World) -> bool {
        let shown = |id| Some(self.world.get::<Sprite>(*self.sprites.get(&id)?)?.x);
        let mut all = game.query::<(Entity, &Position)>();
        all.iter(game).count() == self.sprites.len()
            && all.iter(game).all(|(id, at)| shown(id) == Some(at.0))
    }

    pub fn draw(&self) -> String {
        let mut line = [' '; WIDTH as usize];
        for sprite in self.world.query::<&Sprite>().iter(&self.world) {
            if let Some(cell) = line.get_mut(sprite.x as usize) {
                *cell = sprite.glyph.max(*cell);
            }
        }
        line.iter().collect()
    }
}
