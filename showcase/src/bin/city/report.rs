//! The state as a line of JSON, for bug reports and for the scripts that drive the game.

use pagemark_city::districts::District;

use crate::{app::App, meter::Meter, ui::screen};

pub fn line(app: &App, districts: &[District], meter: &Meter) -> String {
    let (city, scene, times) = (&app.city, app.city.scene(), meter.mean());
    let residents: u32 = districts.iter().map(|it| it.census.residents).sum();
    let fields = [
        ("entities", city.world().entity_count().to_string()),
        ("residents", residents.to_string()),
        ("tick", city.now().to_string()),
        ("oldest", city.history().moments()[0].tick.to_string()),
        ("playing", app.is_playing.to_string()),
        ("screen", screen().to_string()),
        ("centre", app.camera.centre.to_string()),
        ("zoom", app.camera.zoom.to_string()),
        ("detail", format!("\"{:?}\"", scene.detail)),
        ("quads", scene.quads.len().to_string()),
        (
            "selected",
            format!("{:?}", city.selection().map_or("", |it| it.name)),
        ),
        ("notice", format!("{:?}", app.notice.text)),
        (
            "ms",
            format!("{:.2?}", [times.city, times.painting, times.frame]),
        ),
    ];
    let fields = fields.map(|(name, value)| format!("\"{name}\": {value}"));
    format!("{{{}}}", fields.join(", "))
}
