//! The least that each piece of work could cost: plain `Vec`s, in which an entity is its row and
//! there are no archetypes, and a list of dirty rows that the writer keeps.

use std::ops::Range;

use pagemark_harness::memory::vec_on_huge_pages;

use crate::{
    Addition, Ecs, Engine, Job, Op, SPEED, Vector, advance_all, digest, each, job, names, nudge,
    start_of,
};

/// The contender without an ECS.
pub const FLOOR: Engine = Engine::of::<Vecs>(names::FLOOR);

/// What a despawned row holds. Its digest is 0.
const GONE: Vector = [f32::from_bits(u32::MAX); 3];

#[derive(Default)]
struct Vecs {
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    /// Kept only once something reads it.
    dirty: Option<Vec<u32>>,
    all_dirty: bool,
    /// Whether each row has the addition, whose value is its share of `additions`.
    holds: Vec<bool>,
    additions: Vec<f32>,
}

impl Ecs for Vecs {
    type Entity = u32;

    fn new() -> Self {
        Self::default()
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<u32>) {
        for row in rows {
            self.spawn_batch(row..row + 1, ids);
        }
    }

    #[inline]
    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<u32>) {
        put(&mut self.positions, rows.clone(), start_of);
        put(&mut self.velocities, rows.clone(), |_| SPEED);
        ids.extend(rows);
    }

    fn tag(&mut self, _: u32, _: usize) {}

    fn end_frame(&mut self) {
        self.dirty.iter_mut().for_each(Vec::clear);
        self.all_dirty = false;
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        match op {
            Op::Changed | Op::ChangedSlices | Op::AnyChanged => {
                self.dirty = Some(Vec::new());
                job(|vecs: &mut Self, _| match &vecs.dirty {
                    Some(rows) if !vecs.all_dirty => vecs.read(rows),
                    _ => vecs.read_all(),
                })
            }
            Op::Read | Op::Added => job(|vecs: &mut Self, _| vecs.read_all()),
            Op::WriteInLoop | Op::WriteInForEach | Op::WriteSlices => job(|vecs: &mut Self, _| {
                advance_all(&mut vecs.positions, &vecs.velocities, |p| p, |v| v);
                vecs.all_dirty = true;
                0
            }),
            Op::Get => job(|vecs: &mut Self, rows| vecs.read(rows)),
            Op::GetMut | Op::QueryGetMut => job(|vecs: &mut Self, rows| {
                for &row in rows {
                    nudge(&mut vecs.positions[row as usize]);
                }
                vecs.dirty.iter_mut().for_each(|dirty| dirty.extend(rows));
                0
            }),
            Op::Despawn => each(|vecs: &mut Self, row| vecs.positions[row as usize] = GONE),
            Op::Insert(Addition::Vector | Addition::Sparse) => self.insert::<3>(),
            Op::Insert(Addition::OneMatrix) => self.insert::<16>(),
            Op::Insert(Addition::SixMatrices) => self.insert::<{ 6 * 16 }>(),
            Op::Insert(Addition::ThirtyMatrices) => self.insert::<{ 30 * 16 }>(),
            Op::Remove(_) => each(|vecs: &mut Self, row| vecs.holds[row as usize] = false),
            Op::Holders(_) => job(|vecs: &mut Self, _| {
                let rows = vecs.positions.iter().zip(&vecs.holds);
                rows.filter(|(_, holds)| **holds)
                    .map(|(at, _)| digest(at))
                    .sum()
            }),
            Op::Widen => job(|_, _| 0),
            Op::WriteFieldsInLoop | Op::WriteFieldsInForEach | Op::WriteListed | Op::Commands => {
                None
            }
        }
    }
}

impl Vecs {
    fn read(&self, rows: &[u32]) -> u64 {
        rows.iter()
            .map(|&row| digest(&self.positions[row as usize]))
            .sum()
    }

    fn read_all(&self) -> u64 {
        self.positions.iter().map(digest).sum()
    }

    fn insert<const FLOATS: usize>(&mut self) -> Option<Job<Self>> {
        let rows = self.positions.len() as u32;
        put(&mut self.holds, 0..rows, |_| false);
        put(&mut self.additions, 0..rows * FLOATS as u32, |_| 0.0);
        each(|vecs: &mut Self, row| {
            vecs.holds[row as usize] = true;
            vecs.additions.as_chunks_mut().0[row as usize] = [0.0; FLOATS];
        })
    }
}

/// Writes `rows`, which either all exist or begin at the end.
#[inline]
fn put<T: Copy>(column: &mut Vec<T>, rows: Range<u32>, value: impl Fn(u32) -> T) {
    let end = rows.end as usize;
    if end <= column.len() {
        let slots = column[rows.start as usize..end].iter_mut();
        slots.zip(rows).for_each(|(slot, row)| *slot = value(row));
        return;
    }
    if end > column.capacity() {
        let mut larger = vec_on_huge_pages(end.max(2 * column.capacity()));
        larger.extend_from_slice(column);
        *column = larger;
    }
    column.extend(rows.map(value));
}
