//! Components under each setting, and a short way to inspect them.

use pagemark::{
    inspect::{Inspector, Report, Setting},
    prelude::*,
};

pub trait Number: Component + Default {
    fn bump(&mut self);
}

macro_rules! numbers {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
        #[component($($options)*)]
        pub struct $name(pub u32);

        impl Number for $name {
            fn bump(&mut self) {
                self.0 += 1;
            }
        }
    )*};
}

numbers! {
    Untracked(change = "none");
    Plain(change = "default");
    Paged(change = "indexed");
    Coarse(change = "indexed", page = 4096);
    Sparse(change = "indexed", page = 16, storage = "SparseSet");
    Remembered(history);
}

pub fn crowd<T: Number>(rows: usize) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..rows).map(|_| T::default())).collect();
    (world, entities)
}

pub fn watch(world: &mut World, frames: usize, mut frame: impl FnMut(&mut World)) -> Report {
    let mut inspector = Inspector::new(world);
    for _ in 0..frames {
        frame(world);
        inspector.sample(world);
    }
    inspector.report(world)
}

pub fn advised<T: Component>(report: &Report) -> Setting {
    report.component::<T>().unwrap().advice().unwrap().setting()
}

pub fn read<T: Tracked>(changed: Query<(), Changed<T>>) {
    std::hint::black_box(changed.iter().count());
}
