//! Saving and loading a million entities with bincode.

use pagemark::{
    prelude::*,
    snapshot::{Loaded, Registry, Schema},
};
use pagemark_benches::harness::{Case, Report, Workload};
use serde::{Deserialize, Serialize};

pub fn report(report: &mut Report) {
    let cases = [
        Case::new("save 1M entities").contender("pagemark", Save::<World>::boxed),
        Case::new("load 1M entities").contender("pagemark", Load::<World>::boxed),
    ];
    #[cfg(feature = "peers")]
    let cases = {
        let target = pagemark_benches::harness::Target::speed_at_least(1.0, "pagemark", "hecs");
        let [save, load] = cases;
        [
            (save.contender("hecs", Save::<hecs::World>::boxed)).target(target),
            (load.contender("hecs", Load::<hecs::World>::boxed)).target(target),
        ]
    };
    cases.iter().for_each(|case| report.time(case));
}

#[derive(Component, Serialize, Deserialize)]
pub struct Vector<const N: usize>(pub [f32; 3]);

pub type Row = (Vector<0>, Vector<1>, Vector<2>);

pub trait Engine: 'static {
    fn of(rows: impl Iterator<Item = Row>) -> Self;
    fn save(&self, file: &mut Vec<u8>);
    fn load(file: &[u8]) -> Self;
    fn digest(&self) -> u64;
}

pub fn digest_row((a, b, c): (&Vector<0>, &Vector<1>, &Vector<2>)) -> u64 {
    (a.0[0] + b.0[1] + c.0[2]) as u64
}

fn populated<E: Engine>() -> E {
    E::of((0..1_000_000).map(|row| {
        let value = [row as f32, 1.0, 2.0];
        (Vector(value), Vector(value), Vector(value))
    }))
}

/// It writes to a buffer that is allocated already.
struct Save<E>(E, Vec<u8>);

impl<E: Engine> Save<E> {
    fn boxed() -> Box<dyn Workload> {
        Box::new(Self(populated(), Vec::new()))
    }
}

impl<E: Engine> Workload for Save<E> {
    fn run(&mut self) {
        self.1.clear();
        self.0.save(&mut self.1);
    }

    fn checksum(&mut self) -> u64 {
        E::load(&self.1).digest()
    }
}

struct Load<E>(Vec<u8>, Option<E>);

impl<E: Engine> Load<E> {
    fn boxed() -> Box<dyn Workload> {
        let mut file = Vec::new();
        populated::<E>().save(&mut file);
        Box::new(Self(file, None))
    }
}

impl<E: Engine> Workload for Load<E> {
    fn run(&mut self) {
        self.1 = Some(E::load(&self.0));
    }

    fn checksum(&mut self) -> u64 {
        self.1.take().map_or(0, |world| world.digest())
    }
}

struct Vectors;

impl Schema for Vectors {
    fn register(types: &mut impl Registry) {
        types.component::<Vector<0>>("position");
        types.component::<Vector<1>>("velocity");
        types.component::<Vector<2>>("rotation");
    }
}

impl Engine for World {
    fn of(rows: impl Iterator<Item = Row>) -> Self {
        let mut world = Self::new();
        world.spawn_batch(rows);
        world
    }

    fn save(&self, file: &mut Vec<u8>) {
        let snapshot = self.snapshot::<Vectors>().expect("all is registered");
        bincode::serialize_into(file, &snapshot).expect("a `Vec` takes anything");
    }

    fn load(file: &[u8]) -> Self {
        let loaded: Loaded<Vectors> = bincode::deserialize(file).expect("it was just saved");
        loaded.into_world()
    }

    fn digest(&self) -> u64 {
        let mut rows = self.query::<(&Vector<0>, &Vector<1>, &Vector<2>)>();
        rows.iter(self).map(digest_row).sum()
    }
}
