//! The times of the last frames.

use std::collections::VecDeque;

pub const FRAMES: usize = 90;

/// In milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Times {
    /// All that the library did: ticks, edits, history, totals and the render list.
    pub city: f32,
    /// Handing quads and text to macroquad.
    pub painting: f32,
    /// From one frame to the next, with the GPU's work and any wait for the screen.
    pub frame: f32,
}

#[derive(Default)]
pub struct Meter {
    pub frames: VecDeque<Times>,
}

impl Meter {
    /// Takes seconds.
    pub fn record(&mut self, city: f64, painting: f64, frame: f32) {
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        let [city, painting, frame] = [city as f32, painting as f32, frame].map(|it| it * 1e3);
        self.frames.push_back(Times {
            city,
            painting,
            frame,
        });
    }

    /// Of the last few frames, so that it can be read, and since a browser's clock counts whole milliseconds.
    pub fn mean(&self) -> Times {
        let last = self.frames.iter().rev().take(20);
        let mean = |part: fn(&Times) -> f32| {
            last.clone().map(part).sum::<f32>() / last.len().max(1) as f32
        };
        Times {
            city: mean(|it| it.city),
            painting: mean(|it| it.painting),
            frame: mean(|it| it.frame),
        }
    }
}
