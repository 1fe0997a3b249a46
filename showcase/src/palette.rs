//! The city at dusk.

use crate::{
    components::{Building, Kind},
    geometry::Cell,
    terrain::Zone,
};

/// Red, green, blue and opacity.
pub type Colour = [u8; 4];

const fn hex(rgb: u32) -> Colour {
    (rgb << 8 | 0xFF).to_be_bytes()
}

/// The sea and the river.
pub const WATER: Colour = hex(0x133556);
/// Lit windows and headlights.
pub const LIGHT: Colour = hex(0xFFE9B0);
pub(crate) const ROAD: Colour = hex(0x1B2030);
pub(crate) const MARKING: Colour = hex(0x485068);
pub(crate) const SHADE: Colour = hex(0x171A33);
pub(crate) const TRAILER: Colour = hex(0xD5DAE6);
pub(crate) const PAINTS: [Colour; 5] = [
    hex(0xF4F1EA),
    hex(0xFF6B6B),
    hex(0xFFD166),
    hex(0x5FD4C4),
    hex(0x74A9FF),
];

/// The colour of a kind of building.
pub fn of_kind(kind: Kind) -> Colour {
    hex(match kind {
        Kind::Home => 0xF0957F,
        Kind::Shop => 0xF0C674,
        Kind::Tower => 0x8CC4F0,
        Kind::Workshop => 0xA596D1,
        Kind::Tree => 0x4FA37C,
    })
}

pub(crate) fn of_zone(zone: Zone) -> Colour {
    match zone {
        Zone::Sea | Zone::River => WATER,
        Zone::Park => hex(0x21453F),
        Zone::Streets => hex(0x343B54),
    }
}

/// Higher roofs catch more light, and no two neighbours are quite alike.
pub(crate) fn of_roof(at: Cell, building: Building) -> Colour {
    let lowness = 1.0 - f32::from(building.floors) / f32::from(*building.kind.floors().end());
    let shade = 0.3 * lowness + 0.16 * quirks(at).f32();
    mix(of_kind(building.kind), SHADE, shade)
}

/// Random numbers that are always the same for one cell.
pub(crate) fn quirks([x, y]: Cell) -> fastrand::Rng {
    fastrand::Rng::with_seed(((x as u64) << 32 ^ y as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

pub(crate) fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|i| {
        (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share + 0.5) as u8
    })
}

pub(crate) fn faded([red, green, blue, _]: Colour, opacity: u8) -> Colour {
    [red, green, blue, opacity]
}
