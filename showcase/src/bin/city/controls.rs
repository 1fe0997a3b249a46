//! The mouse and the keyboard.

use macroquad::prelude::*;
use pagemark_city::geometry::{Area, cell_of};

use crate::{
    app::{Action, App, Tool},
    dock::{BUTTONS, Dock},
    ui::{mouse, screen},
};

/// A press that moves fewer pixels than this is a click.
const CLICK_SLOP: f32 = 4.0;

/// What one notch of a wheel reports. Other systems count in pixels, or in 120ths.
const WHEEL_NOTCH: f32 = if cfg!(target_os = "linux") {
    1.0
} else {
    100.0
};

/// What the held left button is doing.
#[derive(Clone, Copy)]
enum Drag {
    Click { pixel: Vec2 },
    Pan,
    Slider,
    Marquee { corner: Vec2 },
}

#[derive(Default)]
pub struct Controls {
    /// What covered the map in the last frame.
    pub panels: [Rect; 3],
    drag: Option<Drag>,
    last_mouse: Vec2,
}

impl Controls {
    pub fn apply(&mut self, app: &mut App, dock: &Dock) {
        for action in get_keys_pressed().into_iter().filter_map(action_of) {
            if matches!(action, Action::Cancel | Action::Take(_)) {
                self.drag = None;
            }
            app.act(action);
        }
        move_camera(app);
        if is_mouse_button_pressed(MouseButton::Left) {
            self.drag = self.press(app, dock);
        }
        self.hold(app, dock);
        if !is_mouse_button_down(MouseButton::Left) {
            self.release(app);
        }
        self.last_mouse = mouse();
    }

    /// The cells that the tool would act on.
    pub fn marquee(&self, app: &App) -> Option<Area> {
        let here = app.camera.city_point(mouse());
        let corner = match self.drag {
            Some(Drag::Marquee { corner }) => corner,
            None if app.tool != Tool::Select && !self.is_over_panel() => here,
            _ => return None,
        };
        Some(Area::between(cell_of(corner.into()), cell_of(here.into())))
    }

    fn is_over_panel(&self) -> bool {
        self.panels.iter().any(|it| it.contains(mouse()))
    }

    fn press(&self, app: &mut App, dock: &Dock) -> Option<Drag> {
        let pixel = mouse();
        if dock.slider.contains(pixel) {
            Some(Drag::Slider)
        } else if self.is_over_panel() {
            app.act(dock.action_at(pixel)?);
            None
        } else if app.tool == Tool::Select {
            Some(Drag::Click { pixel })
        } else {
            let corner = app.camera.city_point(pixel);
            Some(Drag::Marquee { corner })
        }
    }

    fn hold(&mut self, app: &mut App, dock: &Dock) {
        let is_held = |button| is_mouse_button_down(button) && !is_mouse_button_pressed(button);
        match self.drag {
            Some(Drag::Click { pixel }) if pixel.distance(mouse()) > CLICK_SLOP => {
                app.camera.pan(pixel - mouse());
                self.drag = Some(Drag::Pan);
            }
            Some(Drag::Slider) => app.act(Action::Scrub(dock.share_at(mouse()))),
            Some(Drag::Pan) => app.camera.pan(self.last_mouse - mouse()),
            _ if is_held(MouseButton::Right) || is_held(MouseButton::Middle) => {
                app.camera.pan(self.last_mouse - mouse());
            }
            _ => {}
        }
    }

    fn release(&mut self, app: &mut App) {
        match (self.drag, self.marquee(app)) {
            (Some(Drag::Click { pixel }), _) => {
                app.city.select(app.camera.city_point(pixel).into())
            }
            (Some(Drag::Marquee { .. }), Some(area)) => app.apply_tool(area),
            _ => {}
        }
        self.drag = None;
    }
}

fn action_of(key: KeyCode) -> Option<Action> {
    use KeyCode::*;
    let any_down = |keys: &[KeyCode]| keys.iter().any(|&key| is_key_down(key));
    let is_command = any_down(&[LeftControl, RightControl, LeftSuper, RightSuper]);
    Some(match key {
        Z if any_down(&[LeftShift, RightShift]) => Action::Redo,
        // These are the browser's.
        L | M | Key1 | Key2 | Key3 | Key4 | Key5 | Key6 if is_command => return None,
        Space => Action::PlayOrPause,
        Comma => Action::Step(-1),
        Period => Action::Step(1),
        Escape => Action::Cancel,
        Delete | Backspace => Action::DemolishSelection,
        M => Action::ToggleOverview,
        _ => BUTTONS.iter().find(|button| button.key == key)?.action,
    })
}

fn move_camera(app: &mut App) {
    let seconds = get_frame_time().min(0.1);
    let axis = |less, more| (f32::from(is_key_down(more)) - f32::from(is_key_down(less))) * seconds;
    let arrows = vec2(
        axis(KeyCode::Left, KeyCode::Right),
        axis(KeyCode::Up, KeyCode::Down),
    );
    app.camera.pan(arrows * 700.0);
    app.camera.zoom_about(
        screen() / 2.0,
        6_f32.powf(axis(KeyCode::Minus, KeyCode::Equal)),
    );
    let notches = (mouse_wheel().1 / WHEEL_NOTCH).clamp(-1.0, 1.0);
    app.camera.zoom_about(mouse(), 1.25_f32.powf(notches));
}
