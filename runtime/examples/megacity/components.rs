//! What the city is made of.

/// Declares the fourteen components that a renderer watches, and `Pose`, all in one `change` mode.
macro_rules! declare {
    ($change:tt) => {
        const MODE: &str = $change;

        $crate::components::declare! { $change:
            // Everything
            struct Transform { position: [f32; 3], heading: f32 }
            struct Mesh { id: u32 }
            struct Material { id: u16 }
            struct Bounds { radius: f32 }
            struct Visibility { hidden: bool }
            // Buildings
            struct Storeys { count: u8 }
            struct Windows { lit: u32 }
            struct Roof { pitch: f32 }
            struct Garden { trees: u8 }
            struct Sign { text: u16 }
            struct Beacon { on: bool }
            // Vehicles
            struct Paint { colour: [u8; 4] }
            struct Headlights { on: bool }
            struct Damage { dents: u8 }
            // Not watched: where a vehicle is in the city, or a wheel on its vehicle
            struct Pose { position: [f32; 3], heading: f32 }
        }
    };
    ($change:tt: $(struct $name:ident $fields:tt)*) => {$(
        #[derive(pagemark::prelude::Component, Default)]
        #[component(change = $change)]
        #[allow(dead_code, reason = "this renderer watches more than it draws")]
        struct $name $fields
    )*};
}

pub(crate) use declare;
