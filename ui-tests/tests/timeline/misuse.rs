use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline};

#[derive(Component, Clone)]
struct Forgetful;

struct Look(Entity);

impl Event for Look {
    fn run(&self, at: &mut impl Accessor) {
        at.get::<Forgetful>(self.0);
    }
}

fn main() {
    let _ = Timeline::new(World::new()).insert(0, 0, Forgetful);
}
