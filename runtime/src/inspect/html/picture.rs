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
