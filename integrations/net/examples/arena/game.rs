//! What the server and its clients share: the replicated types, the inputs, and how players move.

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_net::renet::ClientId;
use serde::{Deserialize, Serialize};

/// Lists what is sent. All else stays where it is.
pub struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<Position>("position");
        types.component::<Velocity>("velocity");
        types.component::<Player>("player");
        types.component::<Plant>("plant");
        types.component::<Beast>("beast");
        types.component::<Part>("part");
        types.relationship::<ChildOf>("parent");
        types.resource::<GameOver>("game over");
    }
}

/// In centimetres. As with all that `move_players` writes, `history` is for the prediction, and
/// nothing is recorded in a world without checkpoints.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct Position(#[index(spatial, cell = 500.0)] pub [i32; 2]);

/// In centimetres a tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct Velocity(pub [i32; 2]);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct Player {
    pub client: ClientId,
    /// How many inputs have been applied, which is the number of the next. An entity arrives whole,
    /// so this always fits the `Position` and `Velocity` beside it. A resource might not.
    pub inputs_applied: u32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "indexed")]
pub struct Plant {
    pub leaves: u8,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(change = "indexed")]
pub struct Beast {
    /// The plant that it is after. On a client this is the client's own entity, or a dead one while
    /// the plant is out of sight.
    #[entities]
    pub meal: Entity,
}

/// A child of a beast or a player. It has no position, and is seen when its parent is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Horn,
    Tail,
    Shield,
}

/// The server's last update.
#[derive(Resource, Serialize, Deserialize)]
pub struct GameOver;

/// What a player does in one tick. Only the signs of `thrust` count.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Input {
    pub thrust: [i8; 2],
}

/// Every input that the client has not yet seen applied, so a lost packet needs no resend.
/// A client sends one each tick, and joins the game by an empty one.
#[derive(Default, Serialize, Deserialize)]
pub struct InputMessage {
    /// The number of `inputs[0]`.
    pub first: u32,
    pub inputs: Vec<Input>,
}

/// The inputs that the next `move_players` applies. It is not sent.
#[derive(Component, Clone, Default)]
#[component(history)]
pub struct DueInputs(pub Vec<Input>);

/// All that `move_players` needs to go on from.
#[derive(Bundle, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerState {
    pub player: Player,
    pub position: Position,
    pub velocity: Velocity,
}

impl PlayerState {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        Some(Self {
            player: *world.get(entity)?,
            position: *world.get(entity)?,
            velocity: *world.get(entity)?,
        })
    }
}

/// Runs on the server and in the prediction. A player moves one step for each input, whenever that
/// arrives, so lag and loss alone never make the two disagree.
pub fn move_players(
    mut players: Query<(&mut DueInputs, &mut Player, &mut Position, &mut Velocity)>,
) {
    for (mut due, mut player, mut position, mut velocity) in &mut players {
        for input in due.0.drain(..) {
            for axis in 0..2 {
                let thrust = i32::from(input.thrust[axis].signum());
                velocity.0[axis] = velocity.0[axis] * 7 / 8 + thrust * 3;
                position.0[axis] += velocity.0[axis];
            }
            player.inputs_applied += 1;
        }
    }
}
