//! rstar and kiddo, each updated in place and rebuilt for every frame. All start from a bulk load,
//! and search without sorting or collecting. kiddo builds on every core.

use kiddo::{ImmutableKdTree, MutableKdTree, SquaredEuclidean};
use pagemark_benches::harness::Case;
use rstar::{RTree, primitives::GeomWithData};

use super::proximity::{Move, Point, RADIUS, Space, TREES, frames};

pub fn enter(case: Case, searches: usize) -> Case {
    let builds = [
        frames::<Rstar>,
        frames::<Rebuilt<Rstar>>,
        frames::<MutableKiddo>,
        frames::<ImmutableKiddo>,
    ];
    let contenders = TREES.into_iter().zip(builds);
    contenders.fold(case, |case, (name, build)| {
        case.contender(name, move || build(searches))
    })
}

struct Rstar(RTree<GeomWithData<Point, u32>>);

impl Space for Rstar {
    fn new(points: &[Point]) -> Self {
        let entries = points.iter().zip(0..);
        let entries = entries.map(|(&point, serial)| GeomWithData::new(point, serial));
        Self(RTree::bulk_load(entries.collect()))
    }

    fn update(&mut self, moves: &[Move], _: &[Point]) {
        for &Move { serial, from, to } in moves {
            self.0.remove(&GeomWithData::new(from, serial));
            self.0.insert(GeomWithData::new(to, serial));
        }
    }

    fn search(&self, centers: &[Point]) -> u64 {
        let in_circle = |&center| {
            let found = self.0.locate_within_distance(center, RADIUS * RADIUS);
            found.map(|entry| u64::from(entry.data)).sum::<u64>()
        };
        centers.iter().map(in_circle).sum()
    }
}

struct Rebuilt<S>(S);

impl<S: Space> Space for Rebuilt<S> {
    fn new(points: &[Point]) -> Self {
        Self(S::new(points))
    }

    fn update(&mut self, _: &[Move], points: &[Point]) {
        *self = Self::new(points);
    }

    fn search(&self, centers: &[Point]) -> u64 {
        self.0.search(centers)
    }
}

/// The two trees share their methods, but under bounds that are not meant to be written out.
macro_rules! kiddo {
    ($name:ident($tree:ident), |$self:ident, $moves:pat_param, $points:pat_param| $update:expr) => {
        struct $name($tree<f32, 2>);

        impl Space for $name {
            fn new(points: &[Point]) -> Self {
                Self($tree::new_from_slice(points).unwrap())
            }

            fn update(&mut $self, $moves: &[Move], $points: &[Point]) {
                $update
            }

            fn search(&self, centers: &[Point]) -> u64 {
                let mut sum = 0;
                for center in centers {
                    let circle = self.0.query(center).within::<SquaredEuclidean<f32>>(RADIUS * RADIUS);
                    circle.unsorted().visit(|found| sum += u64::from(found.item));
                }
                sum
            }
        }
    };
}

kiddo!(MutableKiddo(MutableKdTree), |self, moves, _| {
    for Move { serial, from, to } in moves {
        self.0.remove(from, *serial);
        self.0.add(to, *serial).unwrap();
    }
});

kiddo!(ImmutableKiddo(ImmutableKdTree), |self, _, points| {
    *self = Self::new(points)
});
