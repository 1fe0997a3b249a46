//! The panel at the bottom: buttons, the slider of time, and hints.

use macroquad::prelude::*;
use pagemark_city::{TICKS_PER_SECOND, components::Kind, palette};

use crate::{
    app::{Action, App, Tool},
    ui::*,
};

pub struct Button {
    pub key: KeyCode,
    pub action: Action,
    key_name: &'static str,
    label: &'static str,
}

const fn button(
    key: KeyCode,
    key_name: &'static str,
    label: &'static str,
    action: Action,
) -> Button {
    Button {
        key,
        action,
        key_name,
        label,
    }
}

#[rustfmt::skip]
pub const BUTTONS: [Button; 10] = [
    button(KeyCode::Key1, "1", "Select", Action::Take(Tool::Select)),
    button(KeyCode::Key2, "2", "Homes", Action::Take(Tool::Build(Kind::Home))),
    button(KeyCode::Key3, "3", "Shops", Action::Take(Tool::Build(Kind::Shop))),
    button(KeyCode::Key4, "4", "Towers", Action::Take(Tool::Build(Kind::Tower))),
    button(KeyCode::Key5, "5", "Trees", Action::Take(Tool::Build(Kind::Tree))),
    button(KeyCode::Key6, "6", "Demolish", Action::Take(Tool::Demolish)),
    button(KeyCode::Z, "Z", "Undo", Action::Undo),
    button(KeyCode::Y, "Y", "Redo", Action::Redo),
    button(KeyCode::S, "S", "Save", Action::Save),
    button(KeyCode::L, "L", "Load", Action::Load),
];

const WIDEST: f32 = 1_000.0;
const ROW: f32 = 32.0;
const GAP: f32 = 6.0;

/// Where its parts are.
pub struct Dock {
    pub panel: Rect,
    pub slider: Rect,
    play: Rect,
    buttons: [Rect; BUTTONS.len()],
}

impl Dock {
    /// On a narrow screen, the buttons take more rows.
    pub fn fit(screen: Vec2) -> Self {
        let width = (screen.x - 2.0 * MARGIN).clamp(280.0, WIDEST);
        let inner = width - 2.0 * MARGIN;
        let rows = BUTTONS.len().div_ceil((inner / 92.0) as usize);
        let columns = BUTTONS.len().div_ceil(rows);
        let height = (rows + 1) as f32 * (ROW + GAP) + MARGIN + 22.0;
        let panel = Rect::new(
            (screen.x - width) / 2.0,
            screen.y - MARGIN - height,
            width,
            height,
        );
        let pitch = vec2((inner + GAP) / columns as f32, ROW + GAP);
        let cell = |column: usize, row: usize| {
            let corner = panel.point() + MARGIN + pitch * vec2(column as f32, row as f32);
            Rect::new(corner.x, corner.y, pitch.x - GAP, ROW)
        };
        let play = Rect {
            w: 104.0,
            ..cell(0, rows)
        };
        Self {
            panel,
            slider: Rect::new(play.right() + GAP, play.y, inner - play.w - GAP - 64.0, ROW),
            play,
            buttons: std::array::from_fn(|index| cell(index % columns, index / columns)),
        }
    }

    pub fn action_at(&self, pixel: Vec2) -> Option<Action> {
        let button = self.buttons.iter().position(|it| it.contains(pixel));
        let action = button.map(|index| BUTTONS[index].action);
        action.or(self.play.contains(pixel).then_some(Action::PlayOrPause))
    }

    /// How far along the slider a pixel is, from 0 to 1.
    pub fn share_at(&self, pixel: Vec2) -> f32 {
        ((pixel.x - self.track().x) / self.track().w).clamp(0.0, 1.0)
    }

    pub fn draw(&self, ui: &Ui, app: &App) {
        let history = app.city.history();
        rounded(self.panel, 12.0, PANEL);
        for (button, &rect) in BUTTONS.iter().zip(&self.buttons) {
            let (is_taken, colour) = match button.action {
                Action::Take(tool) => (tool == app.tool, colour_of(tool)),
                Action::Undo if history.last_edit().is_none() => (false, DIM.with_alpha(0.6)),
                Action::Redo if history.next_edit().is_none() => (false, DIM.with_alpha(0.6)),
                _ => (false, INK),
            };
            draw_button(ui, rect, [button.label, button.key_name], colour, is_taken);
        }
        let label = if app.is_playing { "Pause" } else { "Play" };
        draw_button(ui, self.play, [label, "Space"], ACCENT, !app.is_playing);
        self.draw_slider(ui, app);

        let tool = match app.tool {
            _ if history.shown() + 1 < history.moments().len() => {
                "Playing or editing from here starts a new future"
            }
            Tool::Select => "Click to select  ·  Drag to pan",
            Tool::Build(_) => "Drag over free lots to build  ·  Right-drag to pan",
            Tool::Demolish => "Drag to demolish  ·  Right-drag to pan",
        };
        let mut hints = String::from(tool);
        for hint in [
            "Scroll to zoom",
            "M for the whole city",
            "Drag the slider to scrub time",
            "Step with < and >",
        ] {
            let longer = format!("{hints}  ·  {hint}");
            if ui.width(&longer, SMALL) < self.panel.w - 2.0 * MARGIN {
                hints = longer;
            }
        }
        ui.centred(
            &hints,
            vec2(self.panel.center().x, self.panel.bottom() - 16.0),
            SMALL,
        );
    }

    fn track(&self) -> Rect {
        Rect::new(
            self.slider.x + 12.0,
            self.slider.center().y - 3.0,
            self.slider.w - 24.0,
            6.0,
        )
    }

    fn draw_slider(&self, ui: &Ui, app: &App) {
        let (history, track) = (app.city.history(), self.track());
        let newest = history.moments().len() - 1;
        let x_of = |index| track.right() - track.w * (newest - index) as f32 / newest.max(1) as f32;
        let (x, y) = (x_of(history.shown()), track.center().y);
        rounded(track, 3.0, RAISED);
        rounded(
            Rect {
                w: x - track.x,
                ..track
            },
            3.0,
            ACCENT,
        );
        for (index, moment) in history.moments().iter().enumerate().skip(1) {
            if moment.edit.is_some() {
                draw_rectangle(x_of(index) - 1.5, y - 11.0, 3.0, 22.0, AMBER);
            }
        }
        draw_circle(x, y, 8.0, INK);
        let tenths = app.city.now() * 10 / u64::from(TICKS_PER_SECOND);
        let time = format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
        ui.right_aligned(&time, vec2(self.panel.right() - MARGIN, y), STRONG);
    }
}

pub fn colour_of(tool: Tool) -> Color {
    match tool {
        Tool::Select => INK,
        Tool::Build(kind) => palette::of_kind(kind).into(),
        Tool::Demolish => DANGER,
    }
}

fn draw_button(ui: &Ui, rect: Rect, [label, key]: [&str; 2], colour: Color, is_taken: bool) {
    let (fill, ink, key_ink) = match is_taken {
        true => (colour, PANEL, PANEL),
        false if rect.contains(mouse()) => (Color::from_hex(0x36415E), colour, DIM),
        false => (RAISED, colour, DIM),
    };
    rounded(rect, 7.0, fill);
    ui.text(
        label,
        vec2(rect.x + 7.0, rect.center().y),
        STRONG.coloured(ink),
    );
    ui.right_aligned(
        key,
        vec2(rect.right() - 6.0, rect.center().y),
        SMALL.coloured(key_ink),
    );
}
