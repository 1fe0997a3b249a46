//! The arithmetic that every contender does on its components.

/// What a position or a velocity holds.
pub type Vector = [f32; 3];

/// Every body's velocity.
pub const SPEED: Vector = [1.0, 2.0, 3.0];

/// Each row starts at its own `x`, so that a digest tells rows apart.
#[inline]
pub fn start_of(row: u32) -> Vector {
    [row as f32, 0.0, 0.0]
}

/// The write of a loop over every row.
#[inline]
pub fn advance(position: &mut Vector, velocity: &Vector) {
    for (coordinate, speed) in position.iter_mut().zip(velocity) {
        *coordinate += speed;
    }
}

/// The write of a single row.
#[inline]
pub fn nudge(position: &mut Vector) {
    position[0] += 1.0;
}

/// A position's term in a checksum. A sum ignores order, and costs a timed reader next to nothing.
#[inline]
pub fn digest(position: &Vector) -> u64 {
    // The extra one makes a row at the origin count.
    u64::from(position[0].to_bits().wrapping_add(1))
}

/// Finds a change by comparing with a copy: digests `position` if it differs, and updates the copy.
#[inline]
pub fn take_if_different(position: &Vector, copy: &mut Vector) -> u64 {
    if position == copy {
        return 0;
    }
    *copy = *position;
    digest(position)
}

/// Advances whole columns. As arguments, the slices are known not to overlap.
#[inline(never)]
pub fn advance_all<P, V>(
    positions: &mut [P],
    velocities: &[V],
    position: impl Fn(&mut P) -> &mut Vector,
    velocity: impl Fn(&V) -> &Vector,
) {
    for (at, speed) in positions.iter_mut().zip(velocities) {
        advance(position(at), velocity(speed));
    }
}
