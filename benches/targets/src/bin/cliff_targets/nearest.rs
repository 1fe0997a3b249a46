//! How `nearest` grows with the population of one cell.

use pagemark::prelude::*;
use pagemark_harness::{Case, Report, Target, Workload};

use crate::{EASY, HARD};

const MANY: u32 = 100_000;
const FEW: u32 = 1_000;
const NEIGHBOURS: usize = 2;

#[derive(Component)]
struct At(#[index(spatial, cell = 4.0)] [f32; 2]);

type Layout = fn(u32) -> [f32; 2];

/// Distinct points, spread evenly over the middle of one cell however many there are.
fn spread(serial: u32) -> [f32; 2] {
    let steps = [0.754_877_666_246_693, 0.569_840_290_998_053];
    steps.map(|step| 0.5 + 3.0 * (f64::from(serial) * step).fract() as f32)
}

pub fn report(report: &mut Report) {
    // Doubled, because only the few fit the nearest cache. A scan would make it 100.
    let logarithmic = (2.0 * f64::from(MANY).log(f64::from(FEW))).floor();
    let layouts: [(_, Layout); 2] = [("equal", |_| [1.0; 2]), ("distinct", spread)];
    for (kind, layout) in layouts {
        let case = Case::new(format!(
            "nearest, 100,000 and 1,000 {kind} points in a cell"
        ))
        .contender(HARD, move || Box::new(Search::new(MANY, layout)))
        .contender(EASY, move || Box::new(Search::new(FEW, layout)))
        .target(Target::time_at_most(logarithmic, HARD, EASY));
        report.time(&case);
    }
}

/// Each sample searches from another point that both worlds have.
struct Search {
    world: World,
    layout: Layout,
    serial: u32,
    found: Vec<Entity>,
}

impl Search {
    fn new(points: u32, layout: Layout) -> Self {
        let mut world = World::new();
        world.spawn_batch((0..points).map(|serial| At(layout(serial))));
        Self {
            world,
            layout,
            serial: 0,
            found: Vec::new(),
        }
    }
}

impl Workload for Search {
    fn prepare(&mut self) {
        self.serial = (self.serial + 1) % FEW;
    }

    fn run(&mut self) {
        let from = (self.layout)(self.serial);
        let index = self.world.index::<At>();
        self.found.clear();
        self.found.extend(index.by_0().nearest(from, NEIGHBOURS));
    }

    fn checksum(&mut self) -> u64 {
        assert_eq!(self.found.len(), NEIGHBOURS);
        let At([x, y]) = self.world.get::<At>(self.found[0]).expect("it is a point");
        u64::from(x.to_bits()) << 32 | u64::from(y.to_bits())
    }

    fn repeatable(&self) -> bool {
        true
    }
}
