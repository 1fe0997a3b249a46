//! The world, its two schedules and its history.

use pagemark::all::*;

use crate::{
    components::{Clock, Pose},
    districts::{self, District},
    generate,
    geometry::Bounds,
    history::History,
    map::{self, Map},
    scene::{self, Scene},
    simulation,
};

/// What to found a city with.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Buildings, trees, vehicles and their parts, in all.
    pub entities: usize,
    /// Each gives another city.
    pub seed: u64,
    /// The bytes that history may hold.
    pub history_budget: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            entities: 1_000_000,
            seed: 1,
            history_budget: 256_000_000,
        }
    }
}

/// The game. In each frame, call [`tick`](Self::tick) as often as time demands, and then
/// [`draw`](Self::draw).
pub struct City {
    pub(crate) world: World,
    pub(crate) history: History,
    /// In simulated time, where what was undone never happened.
    simulation: Schedule,
    /// In ordinary time, where a seek is one more batch of changes.
    drawing: Schedule,
}

impl City {
    /// Founds a city.
    pub fn new(settings: Settings) -> Self {
        let world = generate::world(settings.entities, settings.seed);
        Self::from_world(world, settings.history_budget)
    }

    pub(crate) fn from_world(mut world: World, history_budget: usize) -> Self {
        world.insert_resource(Map::of(world.resource()));
        world.init_resource::<Scene>();
        let mut drawing = Schedule::default();
        drawing.add_systems(
            (
                propagate::<Pose>,
                map::repaint,
                scene::count_changes,
                scene::compose,
            )
                .chain(),
        );
        Self {
            history: History::begin(&mut world, history_budget),
            world,
            simulation: simulation::schedule(),
            drawing,
        }
    }

    /// Simulates one step. In the past, that starts a new future.
    pub fn tick(&mut self) {
        self.simulation.run(&mut self.world);
        self.history.after_tick(&mut self.world);
    }

    /// Brings the [scene](Self::scene) and the [map](Self::map) up to date, and ends the frame.
    pub fn draw(&mut self, view: Bounds) {
        self.world.resource_mut::<Scene>().view = view;
        self.drawing.run(&mut self.world);
        self.world.clear_trackers();
    }

    /// Goes to just before the last edit, traffic and all, and returns what that edit was.
    pub fn undo(&mut self) -> Option<&str> {
        let before = (self.history).seek(&mut self.world, |it| Some(it.last_edit()? - 1))?;
        self.history.moments()[before + 1].edit.as_deref()
    }

    /// Goes to just after the next edit, and returns what it was.
    pub fn redo(&mut self) -> Option<&str> {
        let after = self.history.seek(&mut self.world, History::next_edit)?;
        self.history.moments()[after].edit.as_deref()
    }

    /// Goes to a moment between the oldest, at 0, and the newest, at 1.
    pub fn scrub(&mut self, share: f32) {
        self.history.seek(&mut self.world, |history| {
            Some((share * (history.moments().len() - 1) as f32).round() as usize)
        });
    }

    /// Goes so many moments forward, or back.
    pub fn step(&mut self, moments: isize) {
        self.history.seek(&mut self.world, |history| {
            Some(history.shown().saturating_add_signed(moments))
        });
    }

    /// To read; edits go through the city, which records them.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The tick that the city is at.
    pub fn now(&self) -> u64 {
        self.world.resource::<Clock>().tick
    }

    /// Where it can go in time.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// What the last `draw` found in its view.
    pub fn scene(&self) -> &Scene {
        self.world.resource()
    }

    /// The whole city, as of the last `draw`.
    pub fn map(&self) -> &Map {
        self.world.resource()
    }

    /// Row by row.
    pub fn districts(&self) -> Vec<District> {
        districts::all(&self.world)
    }
}
