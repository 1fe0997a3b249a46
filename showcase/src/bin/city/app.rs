//! The state of the front end, and what each button and key does to it.

use macroquad::prelude::*;
use pagemark_city::{
    City, TICKS_PER_SECOND, components::Kind, geometry::Area, scene::Changes, words::grouped,
};

use crate::{camera::Camera, platform::Store};

/// A slow machine runs the city more slowly, rather than falling ever further behind.
const MOST_TICKS_PER_FRAME: f32 = 3.0;

/// What the left mouse button does on the map.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Select,
    Build(Kind),
    Demolish,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Take(Tool),
    Cancel,
    DemolishSelection,
    Undo,
    Redo,
    PlayOrPause,
    Step(isize),
    Scrub(f32),
    Save,
    Load,
    ToggleOverview,
}

/// A message for the player.
#[derive(Default)]
pub struct Notice {
    pub text: String,
    pub is_failure: bool,
    pub until: f64,
}

/// Saving and loading take several frames: a notice shows first, and a browser answers later.
#[derive(Clone, Copy)]
enum FileJob {
    AboutToSave,
    Writing { bytes: usize },
    Reading,
}

pub struct App {
    pub city: City,
    pub camera: Camera,
    pub tool: Tool,
    pub is_playing: bool,
    pub notice: Notice,
    /// While playing, those of the last frame that had any: a fast screen has frames with no tick.
    pub changes: Changes,
    ticks_owed: f32,
    store: Store,
    file_job: Option<FileJob>,
}

impl App {
    pub fn new(city: City, store: Store) -> Self {
        Self {
            camera: Camera::over(&city),
            city,
            tool: Tool::Select,
            is_playing: true,
            notice: Notice::default(),
            changes: Changes::default(),
            ticks_owed: 0.0,
            store,
            file_job: None,
        }
    }

    pub fn act(&mut self, action: Action) {
        if matches!(action, Action::Step(_) | Action::Scrub(_)) {
            // Playing on would end the future.
            self.is_playing = false;
        }
        match action {
            Action::Take(tool) => self.tool = tool,
            Action::Cancel => {
                self.tool = Tool::Select;
                self.city.deselect();
            }
            Action::DemolishSelection => {
                let was_selected = self.city.demolish_selection();
                self.tell(if was_selected {
                    "Removed"
                } else {
                    "Nothing is selected"
                });
            }
            Action::Undo => {
                let edit = self.city.undo().map(|it| format!("Undone: {it}"));
                self.after_seek(edit, "Nothing to undo");
            }
            Action::Redo => {
                let edit = self.city.redo().map(|it| format!("Redone: {it}"));
                self.after_seek(edit, "Nothing to redo");
            }
            Action::PlayOrPause => self.is_playing = !self.is_playing,
            Action::Step(moments) => self.city.step(moments),
            Action::Scrub(share) => self.city.scrub(share),
            Action::Save | Action::Load if self.file_job.is_some() => {}
            Action::Save => {
                self.tell("Saving…");
                self.file_job = Some(FileJob::AboutToSave);
            }
            Action::Load => {
                self.tell("Loading…");
                self.store.begin_read();
                self.file_job = Some(FileJob::Reading);
            }
            Action::ToggleOverview => self.camera.toggle_overview(),
        }
    }

    /// Builds or demolishes.
    pub fn apply_tool(&mut self, area: Area) {
        let text = match self.tool {
            Tool::Select => return,
            Tool::Build(kind) => match self.city.build(kind, area) {
                0 => "There is no free lot there; demolish something first".into(),
                count => format!("Built {}", grouped(count)),
            },
            Tool::Demolish => match self.city.demolish(area) {
                0 => "There is nothing to demolish there".into(),
                count => format!("Demolished {}", grouped(count)),
            },
        };
        self.tell(text);
    }

    pub fn advance_time(&mut self, seconds: f32) {
        if self.is_playing {
            self.ticks_owed =
                (self.ticks_owed + seconds * TICKS_PER_SECOND as f32).min(MOST_TICKS_PER_FRAME);
            // Rounding gives a screen of 60 Hz one tick in every frame, despite jitter.
            while self.ticks_owed > 0.5 {
                self.city.tick();
                self.ticks_owed -= 1.0;
            }
        }
    }

    pub fn draw_city(&mut self) {
        self.city.draw(self.camera.view());
        let changes = self.city.scene().changes;
        if !self.is_playing || changes != Changes::default() {
            self.changes = changes;
        }
    }

    pub fn advance_file_job(&mut self) {
        let Some(job) = self.file_job.take() else {
            return;
        };
        let place = self.store.name();
        match (job, self.store.take_outcome()) {
            (FileJob::AboutToSave, _) => match self.city.save() {
                Ok(file) => {
                    self.store.begin_write(&file);
                    self.file_job = Some(FileJob::Writing { bytes: file.len() });
                }
                Err(error) => self.fail(format!("Could not save: {error}")),
            },
            (_, None) => self.file_job = Some(job),
            (FileJob::Writing { bytes }, Some(outcome)) => match outcome {
                Ok(_) => self.tell(format!("Saved {} kB to {place}", grouped(bytes / 1_000))),
                Err(error) => self.fail(format!("Could not save to {place}: {error}")),
            },
            (FileJob::Reading, Some(outcome)) => {
                match outcome.and_then(|file| self.city.load(&file)) {
                    Ok(()) => {
                        self.camera.keep_over(&self.city);
                        self.tell(format!("Loaded from {place}"));
                    }
                    Err(error) => self.fail(format!("Could not load from {place}: {error}")),
                }
            }
        }
    }

    fn after_seek(&mut self, edit: Option<String>, otherwise: &str) {
        self.is_playing &= edit.is_none();
        self.tell(edit.as_deref().unwrap_or(otherwise));
    }

    fn tell(&mut self, text: impl Into<String>) {
        self.notice = Notice {
            text: text.into(),
            is_failure: false,
            until: get_time() + 3.0,
        };
    }

    fn fail(&mut self, text: String) {
        self.notice = Notice {
            text,
            is_failure: true,
            until: get_time() + 10.0,
        };
    }
}
