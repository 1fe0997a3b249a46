//! The server's world: a field of plants, the beasts that graze on it, and the players.

use std::ops::RangeInclusive;

use fastrand::Rng;
use pagemark::all::*;
use pagemark_net::renet::ClientId;

use crate::game::{
    Beast, DueInputs, Part, Plant, Player, PlayerState, Position, Velocity, move_players,
};

/// The usual distance between two plants. The field grows with their number.
const SPACING: i32 = 100;
/// How far a player sees along each axis, which takes in about 900 entities.
const SIGHT: i32 = 15 * SPACING;
const BUMP_RADIUS: f32 = 80.0;
const BEAST_SPEED: i32 = 5;
/// How far a beast looks for its next meal.
const BEAST_RANGE: i32 = 5 * SPACING;
/// In ticks, on average.
const BEAST_LIFE: u32 = 300;

/// How often a player was bumped. It is not in the schema, so it stays on the server.
#[derive(Component, Default)]
pub struct Bumps(pub u32);

#[derive(Resource)]
struct Field {
    extent: RangeInclusive<i32>,
    rng: Rng,
}

impl Field {
    fn place(&mut self) -> Position {
        Position([(); 2].map(|()| self.rng.i32(self.extent.clone())))
    }

    fn plant(&mut self) -> (Plant, Position) {
        let leaves = self.rng.u8(1..30);
        (Plant { leaves }, self.place())
    }

    fn beast(&mut self) -> impl Bundle + use<> {
        let meal = Entity::PLACEHOLDER;
        (
            Beast { meal },
            self.place(),
            children![Part::Horn, Part::Tail],
        )
    }
}

pub fn new_world(entities: u32) -> World {
    let half_side = entities.isqrt() as i32 * SPACING / 2;
    let mut field = Field {
        extent: -half_side..=half_side,
        rng: Rng::with_seed(1),
    };
    let beasts = entities / 100;
    let mut world = World::new();
    // A beast and its parts are three entities.
    world.spawn_batch((0..entities - 3 * beasts).map(|_| field.plant()));
    for _ in 0..beasts {
        world.spawn(field.beast());
    }
    world.insert_resource(field);
    world
}

pub fn new_schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.add_systems((move_players, graze, replace_beasts, bump).chain());
    schedule
}

/// Players start in rows of ten in the middle of the field, so that they meet.
pub fn spawn_player(world: &mut World, client: ClientId) -> Entity {
    let seat = (client % 100) as i32;
    let state = PlayerState {
        player: Player {
            client,
            inputs_applied: 0,
        },
        position: Position([seat % 10, seat / 10].map(|place| place * 2 * SPACING)),
        velocity: Velocity::default(),
    };
    let unsent = (DueInputs::default(), Bumps::default());
    world.spawn((state, unsent, children![Part::Shield])).id()
}

/// A player's area of interest: what stands near it, and the parts of that.
pub fn in_sight(world: &World, player: Entity) -> Vec<Entity> {
    let Some(&Position(center)) = world.get(player) else {
        return Vec::new();
    };
    let (min, max) = (center.map(|at| at - SIGHT), center.map(|at| at + SIGHT));
    let mut seen = Vec::new();
    for entity in world.index::<Position>().by_0().in_rect(min, max) {
        seen.push(entity);
        if let Some(parts) = world.get::<Children>(entity) {
            seen.extend_from_slice(parts);
        }
    }
    seen
}

/// Each beast walks to a plant, eats it and picks another. A new plant grows somewhere else.
fn graze(
    mut beasts: Query<(&mut Beast, &mut Position)>,
    mut plants: Query<(&mut Plant, &Position), Without<Beast>>,
    places: Index<Position>,
    mut field: ResMut<Field>,
    mut commands: Commands,
) {
    for (mut beast, mut position) in &mut beasts {
        match plants.get_mut(beast.meal) {
            Ok((_, goal)) if *goal != *position => {
                for (at, goal) in position.0.iter_mut().zip(goal.0) {
                    *at += (goal - *at).clamp(-BEAST_SPEED, BEAST_SPEED);
                }
            }
            Ok((mut plant, _)) if plant.leaves > 0 => {
                plant.leaves -= 1;
                if plant.leaves == 0 {
                    commands.entity(beast.meal).despawn();
                    commands.spawn(field.plant());
                }
            }
            _ => {
                let spot = position
                    .0
                    .map(|at| at + field.rng.i32(-BEAST_RANGE..=BEAST_RANGE));
                let is_plant = |entity| plants.contains(entity);
                if let Some(plant) = places.by_0().nearest_where(spot, 1, is_plant).next() {
                    beast.meal = plant;
                }
            }
        }
    }
}

fn replace_beasts(
    beasts: Query<Entity, With<Beast>>,
    mut field: ResMut<Field>,
    mut commands: Commands,
) {
    for beast in &beasts {
        if field.rng.u32(..BEAST_LIFE) == 0 {
            commands.entity(beast).despawn();
            commands.spawn(field.beast());
        }
    }
}

/// A player that runs into a beast or another player bounces back. A client sees the others only
/// as they were a moment ago, so it does not predict this, and has to be corrected.
fn bump(
    mut players: Query<(&Position, &mut Velocity, &mut Bumps)>,
    obstacles: Query<&Position, Without<Plant>>,
    places: Index<Position>,
) {
    for (&Position([x, y]), mut velocity, mut bumps) in &mut players {
        let [dx, dy] = velocity.0;
        let near = places.by_0().within([x, y], BUMP_RADIUS);
        let is_ahead = |other: &Position| (other.0[0] - x) * dx + (other.0[1] - y) * dy > 0;
        if obstacles.iter_many(near).matched().any(is_ahead) {
            velocity.0 = [-2 * dx, -2 * dy].map(|speed| speed.clamp(-60, 60));
            bumps.0 += 1;
        }
    }
}
