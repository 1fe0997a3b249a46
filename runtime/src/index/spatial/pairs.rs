//! The pairs of points that are near each other. Three ways find them, all in ascending order: a plain
//! pass, a repair of the last answer, and for an answer too long to hold, one point at a time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{
    buckets::{Buckets, sum_up},
    grid::Points,
};
use crate::{
    base::entity::Entity,
    index::{bytes, point::Point},
};

type Pair = (Entity, Entity);

/// Answers are kept for so many distances.
const MOST_KNOWN: usize = 4;

/// A repair is cheaper than a plain pass until one point in this many has moved.
const POINTS_PER_MOVE: usize = 16;

/// The longest answer that is held whole, for so many points.
fn most_pairs(points: usize) -> usize {
    points
        .saturating_mul(4)
        .saturating_add(1 << 22)
        .min(i32::MAX as usize)
}

/// The last answers, oldest first.
#[derive(Default)]
pub(super) struct KnownPairs(Mutex<Vec<Known>>);

#[derive(Clone)]
struct Known {
    distance: f32,
    pairs: Arc<Vec<Pair>>,
    /// The indexes of the entities that have since come, gone or moved.
    moved: Vec<u32>,
}

impl KnownPairs {
    fn lock(&self) -> MutexGuard<'_, Vec<Known>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        let bytes = |known: &Known| bytes::of_vec(&known.pairs) + bytes::of_vec(&known.moved);
        self.lock().iter().map(bytes).sum()
    }

    /// Takes in that the point of `entity`, one of about `points`, is new or gone.
    #[inline]
    pub fn note_move(&mut self, entity: Entity, points: usize) {
        let all = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !all.is_empty() {
            all.retain_mut(|known| {
                known.moved.push(entity.index() as u32);
                known.moved.len() <= points / POINTS_PER_MOVE
            });
        }
    }

    pub fn within<P: Point>(&self, points: &Points<P>, distance: f32) -> Pairs<P> {
        if points.len() < 2 || distance < 0.0 || distance.is_nan() {
            return Pairs::listed(Arc::default());
        }
        let is_ours = |known: &Known| known.distance == distance;
        let known = self.lock().iter().find(|it| is_ours(it)).cloned();
        let repaired = match known {
            Some(known) if known.moved.is_empty() => return Pairs::listed(known.pairs),
            Some(known) => repair(&known, points),
            None => None,
        };
        let pairs = match repaired.map_or_else(|| find_all(points, distance), Ok) {
            Ok(pairs) => Arc::new(pairs),
            Err(crowded) => {
                return Pairs {
                    crowded: Some((crowded, 0)),
                    ..Pairs::listed(Arc::default())
                };
            }
        };
        let mut all = self.lock();
        all.retain(|known| !is_ours(known));
        if all.len() == MOST_KNOWN {
            all.remove(0);
        }
        all.push(Known {
            distance,
            pairs: Arc::clone(&pairs),
            moved: Vec::new(),
        });
        Pairs::listed(pairs)
    }
}

/// All points by ascending entity, and the same in buckets.
struct Sorted<P> {
    entities: Vec<Entity>,
    points: Vec<P>,
    buckets: Buckets<P>,
}

/// The plain pass. It gives up if the pairs are too many.
fn find_all<P: Point>(all: &Points<P>, distance: f32) -> Result<Vec<Pair>, Arc<Sorted<P>>> {
    let count = all.len();
    let (mut entities, mut points) = (Vec::with_capacity(count), Vec::with_capacity(count));
    all.iter().for_each(|(entity, &(point, _))| {
        entities.push(entity);
        points.push(point);
    });
    let buckets = Buckets::new(&points, distance.into(), count * (P::AXES - 1));
    let Some(found) = buckets.pairs(most_pairs(count)) else {
        return Err(Arc::new(Sorted {
            entities,
            points,
            buckets,
        }));
    };
    drop((points, buckets));
    let by_higher = sort_by_side(&found, count, 1, |pair| pair);
    drop(found);
    let name = |[lower, higher]: [u32; 2]| (entities[lower as usize], entities[higher as usize]);
    Ok(sort_by_side(&by_higher, count, 0, name))
}

/// A stable counting sort by one of the two numbers, which are below `count`.
fn sort_by_side<T: Copy>(
    pairs: &[[u32; 2]],
    count: usize,
    side: usize,
    convert: impl Fn([u32; 2]) -> T,
) -> Vec<T> {
    let mut starts = vec![0; count + 1];
    pairs
        .iter()
        .for_each(|pair| starts[pair[side] as usize + 1] += 1);
    sum_up(&mut starts);
    let mut sorted = vec![convert([0; 2]); pairs.len()];
    for &pair in pairs {
        let next = &mut starts[pair[side] as usize];
        sorted[*next as usize] = convert(pair);
        *next += 1;
    }
    sorted
}

/// Replaces the pairs of the moved entities. `None` if that makes too many.
fn repair<P: Point>(known: &Known, all: &Points<P>) -> Option<Vec<Pair>> {
    /// With so many buckets for each moved point, the sieve lets few others through.
    const BUCKETS_PER_MOVE: usize = 128;
    let mut moved = vec![0_u64; *known.moved.iter().max()? as usize / 64 + 1];
    let (mut entities, mut points) = (Vec::new(), Vec::new());
    for index in known.moved.iter().map(|&index| index as usize) {
        let (word, bit) = (&mut moved[index / 64], 1 << (index % 64));
        if let Some((entity, &(point, _))) = all.at(index).filter(|_| *word & bit == 0) {
            entities.push(entity);
            points.push(point);
        }
        *word |= bit;
    }
    let has_moved = |entity: Entity| {
        let word = moved.get(entity.index() / 64).unwrap_or(&0);
        word >> (entity.index() % 64) & 1 != 0
    };

    let (mut new, room) = (
        Vec::new(),
        most_pairs(all.len()).saturating_sub(known.pairs.len()),
    );
    if !points.is_empty() {
        let buckets = points
            .len()
            .saturating_mul(BUCKETS_PER_MOVE)
            .min(2 * all.len());
        let buckets = Buckets::new(&points, known.distance.into(), buckets);
        let may_be_near = buckets.sieve();
        all.iter().for_each(|(entity, &(point, _))| {
            if may_be_near(point) && new.len() <= room {
                buckets.for_each_near(point, |number| {
                    let other = entities[number as usize];
                    if entity < other || !has_moved(entity) {
                        new.push((entity.min(other), entity.max(other)));
                    }
                });
            }
        });
    }
    if new.len() > room {
        return None;
    }
    new.sort_unstable();

    let mut pairs = Vec::with_capacity(known.pairs.len() + new.len());
    let mut new = new.into_iter().peekable();
    for &old in known
        .pairs
        .iter()
        .filter(|old| !has_moved(old.0) && !has_moved(old.1))
    {
        while let Some(earlier) = new.next_if(|new| *new < old) {
            pairs.push(earlier);
        }
        pairs.push(old);
    }
    pairs.extend(new);
    Some(pairs)
}

#[derive(Clone)]
pub(super) struct Pairs<P> {
    listed: Arc<Vec<Pair>>,
    next: usize,
    /// If the pairs are listed for one point at a time: all points, and the next one's number.
    crowded: Option<(Arc<Sorted<P>>, usize)>,
}

impl<P: Point> Pairs<P> {
    fn listed(listed: Arc<Vec<Pair>>) -> Self {
        Self {
            listed,
            next: 0,
            crowded: None,
        }
    }

    /// Lists the pairs of the next point with higher entities. `None` after the last point.
    #[inline(never)]
    fn list_more(&mut self) -> Option<()> {
        let (sorted, next) = self.crowded.as_mut()?;
        let (point, entity) = (*sorted.points.get(*next)?, sorted.entities[*next]);
        let listed = Arc::make_mut(&mut self.listed);
        listed.clear();
        sorted.buckets.for_each_near(point, |number| {
            if number as usize > *next {
                listed.push((entity, sorted.entities[number as usize]));
            }
        });
        // Each bucket gave an ascending run, and the stable sort merges those.
        listed.sort_by_key(|pair| pair.1);
        (self.next, *next) = (0, *next + 1);
        Some(())
    }
}

impl<P: Point> Iterator for Pairs<P> {
    type Item = Pair;

    #[inline]
    fn next(&mut self) -> Option<Pair> {
        while self.next == self.listed.len() {
            self.list_more()?;
        }
        self.next += 1;
        Some(self.listed[self.next - 1])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.listed.len() - self.next;
        (left, self.crowded.is_none().then_some(left))
    }
}
