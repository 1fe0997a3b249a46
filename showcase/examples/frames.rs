//! Times the city's frames without a window: `cargo run --release -p pagemark-city --example frames`.

use std::{error::Error, hint::black_box, time::Instant};

use pagemark_city::{City, Settings, geometry::Bounds, terrain::Terrain};

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

/// Runs `action` and then all else that the front end asks of the city in a frame.
fn measure(
    name: &str,
    city: &mut City,
    view: Bounds,
    frames: usize,
    mut action: impl FnMut(&mut City),
) {
    let mut frame = || {
        action(city);
        city.draw(view);
        black_box((city.districts(), city.selection()));
    };
    let mut times: Vec<_> = (0..frames).map(|_| milliseconds(&mut frame)).collect();
    times.sort_by(f64::total_cmp);
    let (median, slow) = (times[frames / 2], times[frames * 99 / 100]);
    println!(
        "{name:24} median {median:8.2} ms, 99th percentile {slow:8.2} ms, {:?}",
        city.scene().changes
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let city = &mut City::new(Settings::default());
    let middle = city.world().resource::<Terrain>().area().bounds().centre();
    // As in a window of 1,280 by 800, with so many pixels to a cell.
    let [street, blocks, map] =
        [21.0, 6.5, 0.35].map(|zoom| Bounds::around(middle, [640.0 / zoom, 400.0 / zoom]));

    measure("the first frame", city, street, 1, |_| {});
    while city.history().moments()[0].tick == 0 {
        city.tick();
    }
    let (ticks, moments) = (city.now(), city.history().moments().len());
    println!("history is full after {ticks} ticks, with {moments} moments");

    measure("playing, street", city, street, 600, City::tick);
    measure("playing, widest blocks", city, blocks, 600, City::tick);
    measure("playing, whole city", city, map, 600, City::tick);
    measure("paused, street", city, street, 600, |_| {});
    measure("scrubbing by a moment", city, street, 300, |city| {
        city.step(-1)
    });
    let mut end = 0.0;
    measure("scrubbing end to end", city, street, 7, |city| {
        end = 1.0 - end;
        city.scrub(end);
    });

    let mut saved = Ok(Vec::new());
    measure("saving", city, street, 1, |city| saved = city.save());
    let (file, mut loaded) = (saved?, Ok(()));
    measure("loading", city, street, 1, |city| loaded = city.load(&file));
    println!("the save has {} bytes", file.len());
    loaded
}
