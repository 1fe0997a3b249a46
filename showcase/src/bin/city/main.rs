//! The city's front end, on macroquad. It turns input into calls of [`City`], and paints the result.

mod app;
mod camera;
mod controls;
mod dock;
mod meter;
mod overlay;
mod painter;
#[cfg_attr(not(target_arch = "wasm32"), path = "platform/desktop.rs")]
#[cfg_attr(target_arch = "wasm32", path = "platform/browser.rs")]
mod platform;
mod report;
mod ui;

use macroquad::prelude::*;
use pagemark_city::{City, Settings, palette};

use crate::{
    app::App, controls::Controls, dock::Dock, meter::Meter, painter::Painter, platform::Store,
    ui::Ui,
};

fn main() {
    let (settings, store) = platform::start();
    let window = Conf {
        window_title: "pagemark city".into(),
        window_width: 1280,
        window_height: 800,
        high_dpi: true,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, run(settings, store));
}

async fn run(settings: Settings, store: Store) {
    let ui = Ui::new();
    clear_background(palette::WATER.into());
    ui.centred("Founding the city…", ui::screen() / 2.0, ui::TITLE);
    next_frame().await;

    let mut app = App::new(City::new(settings), store);
    let mut controls = Controls::default();
    let mut painter = Painter::default();
    let mut meter = Meter::default();
    info!("The city is ready.");
    loop {
        let began = get_time();
        let dock = Dock::fit(ui::screen());
        app.advance_file_job();
        controls.apply(&mut app, &dock);
        app.advance_time(get_frame_time());
        app.draw_city();
        let districts = app.city.districts();
        let updated = get_time();

        painter.paint(&app.city, &app.camera);
        overlay::mark_map(&ui, &app, &districts, controls.marquee(&app));
        controls.panels = overlay::panels(&ui, &app, &districts, &meter, &dock);
        dock.draw(&ui, &app);
        meter.record(updated - began, get_time() - updated, get_frame_time());
        if is_key_pressed(KeyCode::I) {
            info!("{}", report::line(&app, &districts, &meter));
        }
        next_frame().await;
    }
}
