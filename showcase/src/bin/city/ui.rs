//! Text, panels and their colours.

use macroquad::prelude::*;

pub const INK: Color = Color::from_hex(0xEEF1F8);
pub const DIM: Color = Color::from_hex(0x9AA5BD);
pub const ACCENT: Color = Color::from_hex(0x5FD4C4);
pub const AMBER: Color = Color::from_hex(0xFFD166);
pub const DANGER: Color = Color::from_hex(0xFF7B7B);
pub const RAISED: Color = Color::from_hex(0x252D42);
pub const PANEL: Color = Color::new(0.05, 0.065, 0.11, 0.98);

/// Between panels, and inside them.
pub const MARGIN: f32 = 14.0;

#[derive(Clone, Copy)]
pub struct Style {
    size: u16,
    is_bold: bool,
    colour: Color,
}

pub const TITLE: Style = Style {
    size: 19,
    is_bold: true,
    colour: INK,
};
pub const STRONG: Style = Style {
    size: 14,
    is_bold: true,
    colour: INK,
};
pub const BODY: Style = Style {
    size: 14,
    is_bold: false,
    colour: INK,
};
pub const SMALL: Style = Style {
    size: 12,
    is_bold: false,
    colour: DIM,
};

impl Style {
    pub fn coloured(self, colour: Color) -> Self {
        Self { colour, ..self }
    }
}

pub struct Ui {
    regular: Font,
    bold: Font,
}

impl Ui {
    pub fn new() -> Self {
        let font = |file| load_ttf_font_from_bytes(file).expect("the font is built in");
        let ui = Self {
            regular: font(notosans::REGULAR_TTF),
            bold: font(notosans::BOLD_TTF),
        };
        // A font's texture is replaced when it grows, which would spoil the text of that frame.
        let letters: String = (' '..='~').chain("…·".chars()).collect();
        for style in [TITLE, STRONG, BODY, SMALL] {
            ui.width(&letters, style);
        }
        ui
    }

    pub fn width(&self, text: &str, style: Style) -> f32 {
        measure_text(text, Some(self.font(style)), style.size, 1.0).width
    }

    /// `at` is the middle of its left edge.
    pub fn text(&self, text: &str, at: Vec2, style: Style) {
        let baseline = at.y + 0.36 * f32::from(style.size);
        let mut x = at.x;
        // Letter by letter, since one that falls between two pixels is blurred.
        for letter in text.split_inclusive(|_| true) {
            let params = TextParams {
                font: Some(self.font(style)),
                font_size: style.size,
                color: style.colour,
                ..TextParams::default()
            };
            let [left, bottom] =
                [x, baseline].map(|it| (it * screen_dpi_scale()).round() / screen_dpi_scale());
            x += draw_text_ex(letter, left, bottom, params).width;
        }
    }

    pub fn centred(&self, text: &str, at: Vec2, style: Style) {
        self.text(text, at - Vec2::X * self.width(text, style) / 2.0, style);
    }

    pub fn right_aligned(&self, text: &str, at: Vec2, style: Style) {
        self.text(text, at - Vec2::X * self.width(text, style), style);
    }

    /// Cuts it between words, into lines of at most that width.
    pub fn wrap(&self, text: &str, width: f32, style: Style) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}"), style) <= width => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(word.into()),
            }
        }
        lines
    }

    fn font(&self, style: Style) -> &Font {
        if style.is_bold {
            &self.bold
        } else {
            &self.regular
        }
    }
}

/// Fills a box with rounded corners.
pub fn rounded(rect: Rect, radius: f32, colour: Color) {
    let radius = radius.min(rect.size().min_element() / 2.0);
    let reach = rect.size() / 2.0 - radius;
    let corners = [
        vec2(1.0, 1.0),
        vec2(-1.0, 1.0),
        vec2(-1.0, -1.0),
        vec2(1.0, -1.0),
    ];
    let rim = |step: usize| {
        let (corner, along) = (step / 6 % 4, step % 6);
        let angle = (corner as f32 + along as f32 / 5.0) * std::f32::consts::FRAC_PI_2;
        rect.center() + corners[corner] * reach + Vec2::from_angle(angle) * radius
    };
    for step in 0..24 {
        draw_triangle(rect.center(), rim(step), rim(step + 1), colour);
    }
}

pub fn screen() -> Vec2 {
    vec2(screen_width(), screen_height())
}

pub fn mouse() -> Vec2 {
    mouse_position().into()
}
