//! The same component under every setting.

use pagemark::{inspect::Setting, prelude::*};
use pagemark_benches::harness::Workload;

use super::{
    plan::Plan,
    scene::{Scene, Subject, read},
};

type Build = fn(Plan) -> Box<dyn Workload>;

macro_rules! candidates {
    ($($label:literal: $name:ident($($options:tt)*) $add_reader:expr;)*) => {
        $(
            #[derive(Component, Default)]
            #[component($($options)*)]
            pub struct $name([u32; 3]);

            impl Subject for $name {
                #[inline]
                fn number(&self) -> u32 {
                    self.0[0]
                }

                #[inline]
                fn step(&mut self) {
                    self.0 = self.0.map(|number| number + 1);
                }

                fn add_reader(schedule: &mut Schedule) {
                    $add_reader(schedule);
                }
            }
        )*

        pub const CANDIDATES: &[(&str, Build)] =
            &[$(($label, |plan| Box::new(Scene::<$name>::new(plan)))),*];
    };
}

candidates! {
    "none": Untracked(change = "none") |_| unreachable!("it runs only plans without readers");
    "default": Plain(change = "default") add_reader::<Self>;
    "page 16": Page16(change = "indexed", page = 16) add_reader::<Self>;
    "page 32": Page32(change = "indexed", page = 32) add_reader::<Self>;
    "page 64": Page64(change = "indexed", page = 64) add_reader::<Self>;
    "page 128": Page128(change = "indexed", page = 128) add_reader::<Self>;
    "page 256": Page256(change = "indexed") add_reader::<Self>;
    "page 512": Page512(change = "indexed", page = 512) add_reader::<Self>;
    "page 1024": Page1024(change = "indexed", page = 1024) add_reader::<Self>;
    "page 2048": Page2048(change = "indexed", page = 2048) add_reader::<Self>;
    "page 4096": Page4096(change = "indexed", page = 4096) add_reader::<Self>;
}

fn add_reader<T: Subject + Tracked>(schedule: &mut Schedule) {
    schedule.add_systems(read::<T>);
}

pub fn label(setting: Setting) -> String {
    match setting.page() {
        Some(page) => format!("page {page}"),
        None if setting == Setting::None => "none".into(),
        None => "default".into(),
    }
}
