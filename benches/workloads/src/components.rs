//! The components that the text in `shared/` works on.

/// Declares them for the crate `$ecs`, each with the attributes `[..]`. The sparse addition takes
/// the second list.
#[macro_export]
macro_rules! components {
    ($ecs:ident, [$($attribute:tt)*], [$($sparse:tt)*]) => {
        use $ecs::prelude as ecs;

        #[derive(ecs::Component)]
        #[component($($attribute)*)]
        struct Position($crate::Vector);

        #[derive(ecs::Component)]
        #[component($($attribute)*)]
        struct Velocity($crate::Vector);

        #[derive(ecs::Component, Default)]
        #[component($($attribute)*)]
        struct Extra<const N: u8> {
            _value: $crate::Vector,
        }

        #[derive(ecs::Component, Default)]
        #[component($($sparse)*)]
        struct SparseExtra {
            _value: $crate::Vector,
        }

        #[derive(ecs::Component, Default)]
        #[component($($attribute)*)]
        struct Matrix<const GROUP: u8, const N: u8> {
            _value: [f32; 16],
        }
    };
}
