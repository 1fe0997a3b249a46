//! Hands the library's scene and map to macroquad.

use macroquad::prelude::*;
use pagemark_city::{
    City,
    geometry::Bounds,
    map::Map,
    palette,
    scene::{Detail, Quad},
};

use crate::{camera::Camera, ui::screen};

/// macroquad takes 5,000 indices in one call.
const QUADS_PER_MESH: usize = 800;

#[derive(Default)]
pub struct Painter {
    /// One for each level of the map.
    textures: Vec<Texture2D>,
}

impl Painter {
    pub fn paint(&mut self, city: &City, camera: &Camera) {
        self.upload(city.map());
        clear_background(palette::WATER.into());
        set_camera(&Camera2D {
            target: camera.centre,
            zoom: 2.0 * camera.zoom / screen(),
            ..Camera2D::default()
        });
        let scene = city.scene();
        if scene.detail == Detail::Map {
            self.paint_map(camera.zoom * screen_dpi_scale());
            let reach = [(0.5 / camera.zoom).max(0.35); 2];
            let light = Color::from(palette::LIGHT).with_alpha(camera.zoom.clamp(0.6, 1.0));
            let dot = |at| Quad::flat(Bounds::around(at, reach), light.into());
            let dots: Vec<_> = scene.vehicles.iter().map(|pose| dot(pose.at)).collect();
            paint_quads(&dots);
        }
        paint_quads(&scene.quads);
        set_default_camera();
    }

    /// Sends the GPU just the pixels that are new.
    fn upload(&mut self, map: &Map) {
        let Some(cells) = &map.repainted else {
            let textures = map.levels.iter().map(|picture| {
                let side = picture.side as u16;
                Texture2D::from_rgba8(side, side, picture.pixels.as_flattened())
            });
            self.textures = textures.collect();
            return;
        };
        for (level, (picture, texture)) in map.levels.iter().zip(&self.textures).enumerate() {
            for cell in cells {
                let at @ [x, y] = cell.map(|it| it >> level);
                let pixel = Image {
                    bytes: picture.get(at).into(),
                    width: 1,
                    height: 1,
                };
                texture.update_part(&pixel, x, y, 1, 1);
            }
        }
    }

    /// Uses a level whose pixels are no smaller than the screen's, or the streets would shimmer.
    fn paint_map(&self, pixels_per_cell: f32) {
        let level = (-pixels_per_cell.log2()).ceil() as usize;
        let texture = &self.textures[level.min(self.textures.len() - 1)];
        texture.set_filter(if pixels_per_cell > 3.0 {
            FilterMode::Nearest
        } else {
            FilterMode::Linear
        });
        let params = DrawTextureParams {
            dest_size: Some(self.textures[0].size()),
            ..DrawTextureParams::default()
        };
        draw_texture_ex(texture, 0.0, 0.0, WHITE, params);
    }
}

fn paint_quads(quads: &[Quad]) {
    let mut mesh = Mesh {
        vertices: Vec::new(),
        indices: Vec::new(),
        texture: None,
    };
    for batch in quads.chunks(QUADS_PER_MESH) {
        mesh.vertices.clear();
        mesh.indices.clear();
        for quad in batch {
            let first = mesh.vertices.len() as u16;
            mesh.indices
                .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            mesh.vertices.extend([0, 1, 2, 3].map(|corner| Vertex {
                position: Vec2::from(quad.corners[corner]).extend(0.0),
                color: quad.colours[corner / 2],
                uv: Vec2::ZERO,
                normal: Vec4::ZERO,
            }));
        }
        draw_mesh(&mesh);
    }
}
