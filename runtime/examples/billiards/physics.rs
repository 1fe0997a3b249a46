//! Balls in integer arithmetic. Each has one pending event: the next moment at which it may hit
//! something or leave its square. A collision cancels the other ball's prediction.

use pagemark::{
    prelude::*,
    timeline::{Accessor, Event, EventId},
};

pub type Vector = [i64; 2];

pub const RADIUS: i64 = 6_000;
/// The side of a square. Balls that touch are in the same square or in neighbours.
pub const SIDE: i64 = 20_000;
pub const SQUARES: Vector = [90, 54];

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
pub struct Ball {
    /// Where it was at `since`.
    pub at: Vector,
    pub velocity: Vector,
    pub since: u64,
}

impl Ball {
    pub fn at_time(&self, time: u64) -> Vector {
        [0, 1].map(|axis| self.at[axis] + self.velocity[axis] * (time - self.since) as i64)
    }

    fn advanced(self, since: u64) -> Self {
        let at = self.at_time(since);
        Self { at, since, ..self }
    }
}

/// A ball's prediction, and the square that lists it.
#[derive(Component, Clone, Copy)]
#[component(history)]
pub struct Plan {
    pub next: EventId,
    pub square: Vector,
}

/// An entity for each square, so that an event depends only on its surroundings.
#[derive(Component, Clone, Default)]
#[component(history)]
pub struct Square(pub Vec<Entity>);

/// The squares, row by row.
#[derive(Clone, Copy)]
pub struct Table(pub &'static [Entity]);

impl Table {
    pub fn square(self, [x, y]: Vector) -> Entity {
        self.0[(y * SQUARES[0] + x) as usize]
    }

    fn neighbours(self, at: &impl Accessor, ball: Entity, [x, y]: Vector) -> Vec<Entity> {
        let near = |centre: i64, axis: usize| (centre - 1).max(0)..(centre + 2).min(SQUARES[axis]);
        let squares = near(y, 1).flat_map(|y| near(x, 0).map(move |x| self.square([x, y])));
        let listed = squares.flat_map(|square| &at.get::<Square>(square).unwrap().0);
        listed.copied().filter(|&other| other != ball).collect()
    }
}

pub fn square_of(at: Vector) -> Vector {
    [0, 1].map(|axis| (at[axis] / SIDE).clamp(0, SQUARES[axis] - 1))
}

fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: Vector, b: Vector) -> i64 {
    a[0] * b[0] + a[1] * b[1]
}

/// In how many ticks two balls meet, if they are closing in and do not miss.
fn ticks_to_contact(a: Ball, b: Ball) -> Option<i64> {
    let (gap, drift) = (minus(b.at, a.at), minus(b.velocity, a.velocity));
    let (closing, speed) = (-dot(gap, drift), dot(drift, drift));
    let discriminant = closing * closing - speed * (dot(gap, gap) - 4 * RADIUS * RADIUS);
    let root = discriminant.checked_isqrt().filter(|_| closing > 0)?;
    Some(((closing - root).max(0) + speed - 1) / speed)
}

/// In how many ticks a ball leaves its square or meets a cushion, along one axis.
fn ticks_to_edge(ball: Ball, square: Vector, axis: usize) -> Option<i64> {
    let (at, velocity) = (ball.at[axis], ball.velocity[axis]);
    let way = if velocity > 0 {
        ((square[axis] + 1) * SIDE).min(SQUARES[axis] * SIDE - RADIUS) - at
    } else {
        at - (square[axis] * SIDE).max(RADIUS)
    };
    Some(way.checked_div(velocity.abs())? + 1)
}

/// Deals with whatever a ball has reached.
#[derive(Clone, Copy)]
pub struct Wake(pub Table, pub Entity);

impl Wake {
    fn ball(at: &impl Accessor, entity: Entity) -> Ball {
        at.get::<Ball>(entity).unwrap().advanced(at.now())
    }

    /// Gives the ball a new course, and replaces its prediction.
    fn steer(self, at: &mut impl Accessor, ball: Ball) {
        let Self(table, entity) = self;
        *at.get_mut::<Ball>(entity).unwrap() = ball;
        let (old, square) = (*at.get::<Plan>(entity).unwrap(), square_of(ball.at));
        at.cancel(old.next);
        if square != old.square {
            let mut left = at.get_mut::<Square>(table.square(old.square)).unwrap();
            left.0.retain(|&listed| listed != entity);
            let mut entered = at.get_mut::<Square>(table.square(square)).unwrap();
            entered.0.push(entity);
        }
        let others = table.neighbours(at, entity, square).into_iter();
        let contacts = others.filter_map(|other| ticks_to_contact(ball, Self::ball(at, other)));
        let edges = (0..2).filter_map(|axis| ticks_to_edge(ball, square, axis));
        let next = match contacts.chain(edges).min() {
            Some(ticks) => at.schedule(at.now() + ticks.max(1) as u64, self),
            None => EventId::PLACEHOLDER,
        };
        *at.get_mut::<Plan>(entity).unwrap() = Plan { next, square };
    }
}

impl Event for Wake {
    fn run(&self, at: &mut impl Accessor) {
        let Self(table, entity) = *self;
        let mut ball = Self::ball(at, entity);
        for (axis, velocity) in ball.velocity.iter_mut().enumerate() {
            if ball.at[axis] < RADIUS {
                *velocity = velocity.abs();
            } else if ball.at[axis] > SQUARES[axis] * SIDE - RADIUS {
                *velocity = -velocity.abs();
            }
        }
        for neighbour in table.neighbours(at, entity, square_of(ball.at)) {
            let mut other = Self::ball(at, neighbour);
            if ticks_to_contact(ball, other) == Some(0) {
                // Equal masses exchange their speeds along the line between them.
                let gap = minus(other.at, ball.at);
                let closing = dot(gap, minus(ball.velocity, other.velocity));
                let push = gap.map(|along| along * closing / dot(gap, gap));
                ball.velocity = minus(ball.velocity, push);
                other.velocity = minus(other.velocity, push.map(|along| -along));
                Self(table, neighbour).steer(at, other);
            }
        }
        self.steer(at, ball);
    }
}

/// The cue gives a ball a new velocity.
pub struct Strike(pub Wake, pub Vector);

impl Event for Strike {
    fn run(&self, at: &mut impl Accessor) {
        let Self(wake, velocity) = *self;
        let ball = Wake::ball(at, wake.1);
        wake.steer(at, Ball { velocity, ..ball });
    }
}
