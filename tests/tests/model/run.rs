//! One seed's run: choose an edit, apply it to both sides, compare.

use crate::expect::Admits;
use crate::model::Model;
use crate::probes::{self, Scene};
use crate::{edits, writes};
use fastrand::Rng;
use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark_tests::components::*;
use pagemark_tests::{each_of, each_tracked, ledger};
use std::ops::Range;

type Edit = fn(&mut Run);

type Pages = (Page16, Page256, Page4096);
type SparsePages = (Page16Sparse, Page256Sparse, Page4096Sparse);
type Dense = (Untracked, Plain, Pages, (Marker, Aligned, Owner));
type Sparse = (
    UntrackedSparse,
    PlainSparse,
    SparsePages,
    (MarkerSparse, AlignedSparse, OwnerSparse),
);

pub struct Scenario {
    /// The size of the main table at the start.
    pub rows: Range<usize>,
    pub steps: usize,
    /// The most entities that one edit picks.
    pub burst: usize,
    /// The mean distance between two `clear_trackers`.
    pub steps_per_frame: usize,
    /// How many combined queries follow each edit, besides `Changed` on a component it touched.
    pub probes_per_step: usize,
}

pub struct Run {
    pub world: World,
    pub model: Model,
    pub rng: Rng,
    /// The components that the last edit was aimed at.
    pub touched: u32,
    burst: usize,
}

impl Scenario {
    pub fn run(&self, rng: Rng) {
        ledger::reset();
        let mut run = Run {
            world: World::new(),
            model: Model::default(),
            rng,
            touched: 0,
            burst: self.burst,
        };
        let mut changes = probes::changes(&run.world);
        let mut combinations = probes::combinations(&run.world);
        let menu = menu();
        run.populate(self.rows.clone());

        for step in 0..self.steps {
            if run.rng.usize(..self.steps_per_frame) == 0 || (step == 0 && run.rng.u8(..4) > 0) {
                run.world.clear_trackers();
                run.model.clear_trackers();
            }
            // Several edits between reads, as a read may tidy what an edit left behind.
            let mut touched = 0;
            for _ in 0..run.rng.usize(1..=3) {
                let group = run.rng.choice(&menu).unwrap();
                run.rng.choice(group).unwrap()(&mut run);
                touched |= run.touched;
            }

            let scene = Scene::new(&run.world, &run.model);
            run.rng.shuffle(&mut changes);
            let affected = changes.iter_mut().filter(|(mask, _)| mask & touched != 0);
            for (_, probe) in affected.take(3) {
                probe(&scene, &mut run.rng);
            }
            run.rng.shuffle(&mut combinations);
            for probe in &mut combinations[..self.probes_per_step] {
                probe(&scene, &mut run.rng);
            }
        }
        run.finish();
    }
}

impl Run {
    /// One big table whose rows have many, some or none of the sparse components, and a lesser one.
    fn populate(&mut self, rows: Range<usize>) {
        let rows = self.rng.usize(rows);
        let with_sparse = rows >> self.rng.choice([0, 0, 1, 5]).unwrap();
        edits::spawn_batch::<Dense>(self, (rows - with_sparse) / 2);
        edits::spawn_batch::<(Dense, Sparse)>(self, with_sparse);
        edits::spawn_batch::<Dense>(self, (rows - with_sparse).div_ceil(2));
        edits::spawn_batch::<(Pages, SparsePages)>(self, rows / 8);
    }

    fn finish(mut self) {
        probes::everything(&self.world)(&Scene::new(&self.world, &self.model), &mut self.rng);
        let owners = (self.model.rows.iter())
            .flat_map(|row| [With::<Owner>::admits(row), With::<OwnerSparse>::admits(row)]);
        assert_eq!(ledger::live().len(), owners.filter(|&owns| owns).count());
        drop(self.world);
        assert_eq!(ledger::live(), [], "values outlived their world");
    }

    /// A count whose magnitude is uniform, so that one and thousands both come up.
    pub fn burst(&mut self) -> usize {
        let most = self.burst >> self.rng.u32(..=self.burst.ilog2());
        self.rng.usize(most.div_ceil(2)..=most)
    }

    pub fn pick(&mut self) -> Vec<Entity> {
        let count = self.burst();
        self.model.pick(&mut self.rng, count)
    }

    pub fn pick_live(&mut self) -> Vec<Entity> {
        let mut entities = self.pick();
        entities.retain(|&entity| self.model.row(entity).is_some());
        entities
    }
}

/// Jumps to either side of each distance at which a 32-bit tick could be misread.
fn skip(run: &mut Run) {
    let distance: u64 = 1 << run.rng.choice([2, 30, 31, 32, 32, 33, 40]).unwrap();
    skip_ticks(&mut run.world, distance - 4 + run.rng.u64(..8));
}

/// Groups of edits. Each group is chosen as often as any other.
fn menu() -> Vec<Vec<Edit>> {
    macro_rules! each_kind {
        ($T:ident => $edit:expr) => {
            [
                &each_tracked!($T => $edit as Edit)[..],
                &each_of!($T => $edit as Edit; Untracked, UntrackedSparse),
            ]
            .concat()
        };
    }
    macro_rules! each_bundle {
        ($edit:ident) => {
            vec![
                edits::$edit::<Dense>,
                edits::$edit::<Sparse>,
                edits::$edit::<(Sparse, Dense)>,
                edits::$edit::<(Pages, SparsePages)>,
                edits::$edit::<(Plain, OwnerSparse)>,
                edits::$edit::<(Owner, Marker, Page256)>,
            ]
        };
    }
    let points = each_kind!(T => writes::point::<T>);
    let filtered_bulk = [
        &each_of!(T => writes::bulk::<T, Changed<T>> as Edit;
            Plain, PlainSparse, Page16, Page256, Page256Sparse)[..],
        &each_of!(T => writes::bulk::<T, Or<(Changed<Page16>, Added<PlainSparse>)>> as Edit;
            Untracked, Page16, Page4096, Page16Sparse),
        &each_of!(T => writes::bulk::<T, Without<MarkerSparse>> as Edit; Page256, PlainSparse),
    ];
    vec![
        points.clone(),
        points.clone(),
        points.clone(),
        points,
        each_kind!(T => writes::bulk::<T, ()>),
        filtered_bulk.concat(),
        each_bundle!(spawn),
        [each_kind!(T => edits::insert::<T>), each_bundle!(insert)].concat(),
        [each_kind!(T => edits::remove::<T>), each_bundle!(remove)].concat(),
        vec![
            edits::take::<Owner, OwnerSparse>,
            edits::take::<Page16, Aligned>,
            edits::take::<AlignedSparse, Page256Sparse>,
            edits::take::<MarkerSparse, Untracked>,
        ],
        vec![edits::despawn],
        vec![skip],
    ]
}
