//! Actors that do and wait for whatever the script says, and write it down.

use super::{
    edit::{Edit, Ghost, Lurker, Pens, ROLES, Walker, Wizard},
    polling::{Polling, Wish},
    script::Script,
};
use pagemark::prelude::*;
use std::mem::take;

#[derive(Clone, Debug, PartialEq)]
pub struct Taken {
    pub actor: Entity,
    wake: Wake,
    round: u64,
    edits: Vec<Edit>,
    wish: Wish,
}

#[derive(Resource, Default)]
pub struct Diary(pub Vec<Taken>);

impl Diary {
    fn close<T: Component>(&mut self, turn: &Turn<T>, script: &mut Script) -> Wait {
        let wish = Wish::random(script);
        let wait = wish.wait();
        self.0.push(Taken {
            actor: turn.entity(),
            wake: turn.woken_by(),
            round: turn.round(),
            edits: take(&mut script.done),
            wish,
        });
        wait
    }
}

fn writer<T: Component>(
    turn: Turn<T>,
    mut pens: Pens,
    mut script: ResMut<Script>,
    mut diary: ResMut<Diary>,
) -> Wait {
    script.scribble(&mut pens);
    diary.close(&turn, &mut script)
}

fn commander<T: Component>(
    turn: Turn<T>,
    mut pens: Pens,
    mut commands: Commands,
    mut script: ResMut<Script>,
    mut diary: ResMut<Diary>,
) -> Wait {
    script.scribble(&mut pens);
    script.edit(|edit| edit.queue(&mut commands));
    diary.close(&turn, &mut script)
}

fn wizard(world: &mut World, turn: Turn<Wizard>) -> Wait {
    assert_eq!(world.round(), turn.round());
    Script::with(world, |script, world| {
        script.edit(|edit| edit.apply(world));
        world.resource_mut::<Diary>().close(&turn, script)
    })
}

pub fn add_actor(world: &mut World, role: usize) {
    match role {
        0 => world.add_actor(writer::<Walker>),
        1 => world.add_actor(commander::<Lurker>),
        2 => world.add_actor(commander::<Ghost>),
        _ => world.add_actor(wizard),
    }
}

/// Checks that `model` would have given these turns, and brings it up to date.
pub fn follow(model: &mut Polling, turns: &[Taken], added: [bool; ROLES]) {
    for turn in turns {
        assert_eq!(
            Some((turn.actor, turn.wake.clone())),
            model.next_turn(added)
        );
        assert_eq!(turn.round, model.round);
        model.store.apply(&turn.edits);
        model.end_turn(turn.actor, &turn.wish, added);
    }
}
