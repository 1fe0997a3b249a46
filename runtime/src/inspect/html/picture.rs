//! Heat maps as images. They are one colour of varying opacity, which suits either theme.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::inspect::heat::BANDS;

const COLOUR: [u8; 3] = [0xf0, 0x5a, 0x14];

/// Few levels keep a noisy map small.
const TOP_LEVEL: u8 = 15;

/// The opacity of level 1, at which a single write can still be seen.
const FAINTEST: u8 = 45;

/// A `data:` URL with a pixel for each share.
pub(super) fn heat_map(columns: &[[f32; BANDS]]) -> String {
    let line = |band| columns.iter().map(move |shares| level(shares[band]));
    data_url(columns.len(), &Vec::from_iter((0..BANDS).flat_map(line)))
}

/// A `data:` URL with each level once.
pub(super) fn scale() -> String {
    let levels = Vec::from_iter(0..=TOP_LEVEL);
    data_url(levels.len(), &levels)
}

/// The root gives small shares more of the levels, and only 0 has the lowest.
fn level(share: f32) -> u8 {
    (share.min(1.0).sqrt() * f32::from(TOP_LEVEL)).ceil() as u8
}

fn data_url(width: usize, levels: &[u8]) -> String {
    let step = (u8::MAX - FAINTEST) / (TOP_LEVEL - 1);
    let opacities = (0..TOP_LEVEL).map(|level| FAINTEST + level * step);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, (levels.len() / width) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(COLOUR.repeat(usize::from(TOP_LEVEL) + 1));
    encoder.set_trns(Vec::from_iter([0].into_iter().chain(opacities)));
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(levels))
        .expect("the levels fill the image, and a `Vec` takes any bytes");
    format!("data:image/png;base64,{}", STANDARD.encode(file))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        component::{
            Component,
            change::{PageTracked, Untracked},
        },
        inspect::Inspector,
        world::World,
    };

    struct Value;

    impl Component for Value {
        type Tracking = PageTracked<16>;
    }

    struct Marker;

    impl Component for Marker {
        type Tracking = Untracked;
    }

    #[test]
    fn a_write_lights_the_pixel_of_its_page_and_frame() {
        // Two tables of 64 pages, so that each page is a band.
        let mut world = World::new();
        let mut entities = Vec::from_iter(world.spawn_batch((0..1024).map(|_| Value)));
        entities.extend(world.spawn_batch((0..1024).map(|_| (Value, Marker))));
        let mut inspector = Inspector::new(&mut world);
        let frames: [&[usize]; 4] = [&[0, 15, 16], &[], &[1023, 1024, 2047], &[]];
        for rows in frames {
            for &row in rows {
                world.get_mut::<Value>(entities[row]).unwrap().set_changed();
            }
            inspector.sample(&world);
        }

        let url = heat_map(&inspector.report(&world).component::<Value>().unwrap().heat);
        let file = STANDARD.decode(url.split_once(',').unwrap().1).unwrap();
        let mut image = png::Decoder::new(std::io::Cursor::new(file))
            .read_info()
            .unwrap();
        assert_eq!(image.info().size(), (4, 128));
        let (mut pixels, mut expected) = ([0; 4 * 128], [0; 4 * 128]);
        image.next_frame(&mut pixels).unwrap();
        for (frame, page) in [(0, 0), (0, 1), (2, 63), (2, 64), (2, 127)] {
            expected[page * 4 + frame] = TOP_LEVEL;
        }
        assert_eq!(pixels, expected);
    }
}
