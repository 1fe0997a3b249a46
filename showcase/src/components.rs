//! What the city is made of. The attributes are all that indexes and history need.
//!
//! What the simulation writes has `history`. What never changes, or is worked out from the rest,
//! needs none.

use pagemark::all::*;
use serde::{Deserialize, Serialize};

use crate::{
    geometry::{Cell, Point, towards},
    palette::Colour,
};

/// How far the simulation has got.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(history)]
pub struct Clock {
    /// Steps since the city was founded.
    pub tick: u64,
    /// With the tick, decides all that happens by chance.
    pub seed: u64,
}

/// Where a building stands.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lot {
    /// No two lots have the same.
    #[index(spatial, cell = 8.0)]
    pub at: Cell,
    /// The key of [its totals](crate::districts).
    pub district: u8,
}

/// What stands on a lot.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "indexed", history)]
pub struct Building {
    /// What it is for.
    pub kind: Kind,
    /// One of [`Kind::floors`].
    pub floors: u8,
}

/// The kinds of building.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Kind {
    Home,
    Shop,
    Tower,
    Workshop,
    Tree,
}

impl Kind {
    /// How low and how high it can be.
    pub fn floors(self) -> std::ops::RangeInclusive<u8> {
        match self {
            Self::Home | Self::Workshop | Self::Tree => 1..=3,
            Self::Shop => 2..=6,
            Self::Tower => 5..=16,
        }
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Home => "home",
            Self::Shop => "shop",
            Self::Tower => "tower",
            Self::Workshop => "workshop",
            Self::Tree => "tree",
        }
    }
}

/// A vehicle's way through one junction, from the middle of one street to the middle of the next.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct Route {
    /// In blocks.
    pub junction: Cell,
    /// The direction in which it arrives.
    pub heading: Cell,
    /// In quarter turns to the right.
    pub turn: i8,
    /// Decides at which ticks it passes junctions.
    pub wave: u8,
}

/// Where a vehicle is in the city, or a part on its vehicle.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "indexed", history)]
#[require(Pose)]
pub struct Offset {
    /// For a part, x is ahead and y is to the right.
    pub at: Point,
    /// Of length 1.
    pub facing: Point,
}

/// Where a vehicle or a part is in the city. `propagate` writes it, after a seek too.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Its middle.
    #[index(spatial, cell = 32.0)]
    pub at: Point,
    /// Of length 1.
    pub facing: Point,
}

impl Pose {
    /// The point so far ahead of this, and to the right.
    pub fn locate(&self, [ahead, right]: Point) -> Point {
        let [x, y] = self.facing;
        towards(towards(self.at, [x, y], ahead), [-y, x], right)
    }
}

impl Inherit for Pose {
    type Local = Offset;
    type Along = ChildOf;

    fn inherit(parent: Option<&Pose>, &Offset { at, facing }: &Offset) -> Pose {
        let Some(parent) = parent else {
            return Pose { at, facing };
        };
        let rotation = Pose {
            at: [0.0; 2],
            ..*parent
        };
        Pose {
            at: parent.locate(at),
            facing: rotation.locate(facing),
        }
    }
}

/// How a vehicle or a part looks.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "none")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Look {
    Car(Colour),
    Cabin,
    Lorry(Colour),
    Trailer,
    Headlights,
}

/// Selecting is no edit: no undo takes it back, and no save has it.
#[derive(Component)]
#[component(transient)]
pub struct Selected;
