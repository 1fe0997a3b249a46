//! Which part of the city is on the screen.

use macroquad::prelude::*;
use pagemark_city::{City, geometry::Bounds, terrain::Terrain};

use crate::ui::screen;

/// As shares of the map.
const DOWNTOWN: Vec2 = vec2(0.5, 0.503);
const STREET_ZOOM: f32 = 21.0;
const CLOSEST_ZOOM: f32 = 90.0;

pub struct Camera {
    pub centre: Vec2,
    /// Pixels to a cell.
    pub zoom: f32,
    /// Of the map, in cells.
    side: f32,
}

impl Camera {
    /// Above the middle of the city.
    pub fn over(city: &City) -> Self {
        let side = city.world().resource::<Terrain>().side() as f32;
        Self {
            centre: DOWNTOWN * side,
            zoom: STREET_ZOOM,
            side,
        }
    }

    /// A loaded city may have another size.
    pub fn keep_over(&mut self, city: &City) {
        let fresh = Self::over(city);
        if fresh.side != self.side {
            *self = fresh;
        }
    }

    pub fn view(&self) -> Bounds {
        Bounds::around(self.centre.into(), (screen() / self.zoom / 2.0).into())
    }

    pub fn city_point(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - screen() / 2.0) / self.zoom
    }

    pub fn screen_rect(&self, bounds: Bounds) -> Rect {
        let corner = (Vec2::from(bounds.min) - self.centre) * self.zoom + screen() / 2.0;
        let size = Vec2::from(bounds.size()) * self.zoom;
        Rect::new(corner.x, corner.y, size.x, size.y)
    }

    pub fn pan(&mut self, pixels: Vec2) {
        self.centre = (self.centre + pixels / self.zoom).clamp(Vec2::ZERO, Vec2::splat(self.side));
    }

    /// What is under the pixel stays there.
    pub fn zoom_about(&mut self, pixel: Vec2, factor: f32) {
        let before = self.city_point(pixel);
        self.zoom = (self.zoom * factor).clamp(self.overview_zoom(), CLOSEST_ZOOM);
        self.pan((before - self.city_point(pixel)) * self.zoom);
    }

    /// Shows the whole city, or from there the streets.
    pub fn toggle_overview(&mut self) {
        if self.zoom > self.overview_zoom() * 1.5 {
            // The dock covers the bottom of the screen.
            self.centre = vec2(0.5, 0.58) * self.side;
            self.zoom = self.overview_zoom();
        } else {
            self.centre = DOWNTOWN * self.side;
            self.zoom = STREET_ZOOM;
        }
    }

    fn overview_zoom(&self) -> f32 {
        (0.88 * screen().min_element().max(1.0) / self.side).min(STREET_ZOOM / 2.0)
    }
}
