//! Carries messages between the two worlds, whose frames may have different rates.

use std::{mem, sync::Arc};

use bevy_app::App;
use bevy_ecs::{message::MessageCursor, prelude::*, world::CommandQueue};
use pagemark::all as pm;

use crate::Simulation;

/// Writes a batch of converted messages.
type Delivery = Box<dyn FnOnce(&mut pm::World) + Send + Sync>;
/// Converts the Bevy messages of one type that it has not yet read.
type InputReader = Box<dyn FnMut(&World) -> Option<Delivery> + Send + Sync>;
/// Converts the pagemark messages of one type that it has not yet read, and queues their writing.
type OutputReader = Box<dyn FnMut(&pm::World, &mut CommandQueue) + Send + Sync>;

/// One call of [`PagemarkPlugin::input`](crate::PagemarkPlugin::input).
pub(crate) struct Input {
    register: fn(&mut App),
    new_reader: Box<dyn Fn() -> InputReader + Send + Sync>,
}

impl Input {
    pub fn new<B: Message, M: pm::Message>(
        function: impl Fn(&B) -> M + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        let new_reader = move || -> InputReader {
            let (function, mut cursor) = (function.clone(), MessageCursor::<B>::default());
            Box::new(move |world| {
                let batch = Vec::from_iter(cursor.read(world.get_resource()?).map(&*function));
                if batch.is_empty() {
                    return None;
                }
                Some(Box::new(|simulation| {
                    (simulation.get_resource_or_init::<pm::Messages<M>>()).write_batch(batch);
                }))
            })
        };
        Self {
            register: |app| _ = app.add_message::<B>(),
            new_reader: Box::new(new_reader),
        }
    }
}

/// One call of [`PagemarkPlugin::output`](crate::PagemarkPlugin::output).
#[derive(Clone)]
pub(crate) struct Output {
    register: fn(&mut App),
    new_reader: Arc<dyn Fn(&mut pm::World) -> OutputReader + Send + Sync>,
}

impl Output {
    pub fn new<M: pm::Message, B: Message>(
        function: impl Fn(&M) -> B + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        let new_reader = move |simulation: &mut pm::World| -> OutputReader {
            let function = function.clone();
            let mut state = pm::SystemState::<pm::MessageReader<M>>::new(simulation);
            Box::new(move |simulation, queue| {
                let mut reader = state.get(simulation).expect("a reader needs nothing");
                let batch = Vec::from_iter(reader.read().map(&*function));
                if !batch.is_empty() {
                    queue.push(|world: &mut World| _ = world.write_message_batch(batch));
                }
            })
        };
        Self {
            register: |app| _ = app.add_message::<B>(),
            new_reader: Arc::new(new_reader),
        }
    }
}

/// Input waits here for a step. Bevy would drop it after two frames, and in the simulation a rewind would.
#[derive(Resource)]
struct Inbox {
    readers: Vec<InputReader>,
    waiting: Vec<Delivery>,
}

#[derive(Resource)]
struct Outputs(Arc<[Output]>);

/// They are kept in the world that they read, so one that is set aside and put back repeats nothing.
#[derive(pm::Resource)]
#[resource(unsaved)]
struct OutputReaders(Vec<OutputReader>);

pub(crate) fn set_up(app: &mut App, inputs: &[Input], outputs: &[Output]) {
    inputs.iter().for_each(|input| (input.register)(app));
    outputs.iter().for_each(|output| (output.register)(app));
    app.insert_resource(Outputs(outputs.into()));
    app.insert_resource(Inbox {
        readers: inputs.iter().map(|input| (input.new_reader)()).collect(),
        waiting: Vec::new(),
    });
}

/// Moves new input to the inbox. It must run in every Bevy frame, whether or not that has a step.
pub(crate) fn collect_input(world: &mut World) {
    world.resource_scope(|world, mut inbox: Mut<Inbox>| {
        let Inbox { readers, waiting } = &mut *inbox;
        waiting.extend(readers.iter_mut().filter_map(|read| read(world)));
    });
}

/// Writes all input so far to the simulation, which must exist.
pub(crate) fn deliver_input(world: &mut World) {
    collect_input(world);
    let waiting = mem::take(&mut world.resource_mut::<Inbox>().waiting);
    let mut simulation = world.resource_mut::<Simulation>();
    for deliver in waiting {
        deliver(&mut simulation);
    }
}

/// Writes the simulation's new messages to Bevy.
pub(crate) fn send_output(world: &mut World) {
    let outputs = world.resource::<Outputs>().0.clone();
    let Some(mut simulation) = world.get_resource_mut::<Simulation>() else {
        return;
    };
    let simulation = simulation.bypass_change_detection();
    if !simulation.contains_resource::<OutputReaders>() {
        let readers = outputs.iter().map(|output| (output.new_reader)(simulation));
        let readers = OutputReaders(readers.collect());
        simulation.insert_resource(readers);
    }
    let mut queue = CommandQueue::default();
    simulation.resource_scope(|simulation, mut readers: pm::Mut<OutputReaders>| {
        for read in &mut readers.0 {
            read(simulation, &mut queue);
        }
    });
    queue.apply(world);
}
