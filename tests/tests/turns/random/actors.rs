//! Random actors, against a model that polls and a twin that never branched.

use super::{
    edit::{Edit, Ghost, Lurker, Pens, ROLES, Walker, Wizard},
    polling::{Polling, Wish},
    script::{Script, crowded_world},
    store::Store,
    travel::Travel,
};
use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_tests::for_each_seed;
use std::{mem::take, rc::Rc};

#[derive(Clone, Debug, PartialEq)]
struct Taken {
    actor: Entity,
    wake: Wake,
    round: u64,
    edits: Vec<Edit>,
    wish: Wish,
}

#[derive(Resource, Default)]
struct Diary(Vec<Taken>);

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

#[derive(Clone, Copy, Debug, PartialEq)]
enum Input {
    AddActor(usize),
    Spawn,
    Edit,
    ClearTrackers,
    Step,
    Round,
}

/// The edits outside turns, and the turns.
type Outcome = (Vec<Edit>, Vec<Taken>);

fn perform(world: &mut World, input: Input, script: &Script) -> Outcome {
    world.insert_resource(script.clone());
    world.insert_resource(Diary::default());
    match input {
        Input::AddActor(0) => world.add_actor(writer::<Walker>),
        Input::AddActor(1) => world.add_actor(commander::<Lurker>),
        Input::AddActor(2) => world.add_actor(commander::<Ghost>),
        Input::AddActor(_) => world.add_actor(wizard),
        Input::Spawn => Script::with(world, |it, world| it.spawn(|edit| edit.apply(world))),
        Input::Edit => Script::with(world, |it, world| it.edit(|edit| edit.apply(world))),
        Input::ClearTrackers => world.clear_trackers(),
        Input::Step => assert_eq!(
            world.step_turn(),
            world.resource::<Diary>().0.first().map(|turn| turn.actor)
        ),
        Input::Round => assert_eq!(world.run_round(), world.resource::<Diary>().0.len()),
    }
    let edits = take(&mut world.resource_mut::<Script>().done);
    (edits, take(&mut world.resource_mut::<Diary>().0))
}

fn follow(model: &mut Polling, input: Input, (edits, turns): &Outcome, added: [bool; ROLES]) {
    model.store.apply(edits);
    for turn in turns {
        assert_eq!(
            Some((turn.actor, turn.wake.clone())),
            model.next_turn(added)
        );
        assert_eq!(turn.round, model.round);
        model.store.apply(&turn.edits);
        model.end_turn(turn.actor, &turn.wish, added);
    }
    if input == Input::Round || (input == Input::Step && turns.is_empty()) {
        assert_eq!(None, model.next_turn(added));
    }
}

/// What a rewind takes back.
#[derive(Clone)]
struct Branch {
    model: Polling,
    inputs: Vec<Rc<(Input, Script, Outcome)>>,
}

fn run(mut rng: Rng, crowd: usize, length: usize) {
    let (exact, steps_in_ten) = (rng.bool(), [0, 7, 10][rng.usize(..3)]);
    let (mut world, edits) = crowded_world(crowd);
    let mut branch = Branch {
        model: Polling::default(),
        inputs: Vec::new(),
    };
    branch.model.store = Store::new(&edits);
    let (mut travel, mut added) = (Travel::new(), [false; ROLES]);
    for time in 0..length {
        travel.wander(&mut rng, &mut world, &branch);
        if time > 8
            && rng.u8(..12) == 0
            && let Some(earlier) = travel.rewind(&mut rng, &mut world)
        {
            // A rewind does not take an actor system away.
            let undone = std::mem::replace(&mut branch, earlier).inputs;
            let kept = undone[branch.inputs.len()..].iter();
            branch.inputs.extend(
                kept.filter(|it| matches!(it.0, Input::AddActor(_)))
                    .cloned(),
            );
        }
        let role = rng.usize(..ROLES);
        let input = match rng.u8(..10) {
            _ if branch.model.store.alive.len() < crowd + 8 => Input::Spawn,
            0..4 if !added[role] => {
                added[role] = true;
                Input::AddActor(role)
            }
            0..3 => Input::Edit,
            3 => Input::ClearTrackers,
            _ if rng.u8(..10) < steps_in_ten => Input::Step,
            _ => Input::Round,
        };
        let script = branch.model.store.script(&mut rng, exact);
        let outcome = perform(&mut world, input, &script);
        let model = &mut branch.model;
        follow(model, input, &outcome, added);
        assert_eq!(world.round(), model.round);
        for &entity in model.store.alive.keys().chain(&script.targets) {
            assert_eq!(world.waiting_for(entity), model.waiting_for(entity));
        }
        branch.inputs.push(Rc::new((input, script, outcome)));
    }
    if exact {
        let (mut twin, _) = crowded_world(crowd);
        for (input, script, outcome) in branch.inputs.iter().map(Rc::as_ref) {
            assert_eq!(*outcome, perform(&mut twin, *input, script));
        }
    }
}

#[test]
fn few_entities() {
    for_each_seed(50, |rng| run(rng, 0, 200));
}

#[test]
fn a_large_table() {
    for_each_seed(4, |rng| run(rng, 1_100, 120));
}
