//! Compares what a bot has at the end with what the server has.

use std::collections::{BTreeMap, BTreeSet};

use pagemark::all::*;
use pagemark_net::Replica;
use serde::{Deserialize, Serialize};

use crate::Fallible;
use crate::game::{Beast, Game, Part, Plant, Player, PlayerState, Position, Velocity};
use crate::prediction::{Corrections, Prediction};
use crate::simulation::{Bumps, in_sight};

/// An entity's id on the server, or `None` if the bot does not see it.
type Link = Option<Entity>;

/// The replicated components of one entity.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Description {
    position: Option<Position>,
    velocity: Option<Velocity>,
    player: Option<Player>,
    plant: Option<Plant>,
    part: Option<Part>,
    meal: Option<Link>,
    parent: Option<Link>,
    children: Option<Vec<Link>>,
}

impl Description {
    fn new(world: &World, entity: Entity, link: impl Fn(Entity) -> Link) -> Self {
        let links = |children: &Children| children.iter().map(&link).collect();
        Self {
            position: world.get(entity).copied(),
            velocity: world.get(entity).copied(),
            player: world.get(entity).copied(),
            plant: world.get(entity).copied(),
            part: world.get(entity).copied(),
            meal: world.get::<Beast>(entity).map(|beast| link(beast.meal)),
            parent: world.get::<ChildOf>(entity).map(|child| link(child.0)),
            children: world.get(entity).map(links),
        }
    }
}

/// A bot's last message.
#[derive(Serialize, Deserialize)]
pub struct Report {
    /// Its whole world, by the server's ids.
    entities: BTreeMap<Entity, Description>,
    predicted: PlayerState,
    pub corrections: Corrections,
}

impl Report {
    pub fn new(world: &World, replica: &Replica<Game>, prediction: &Prediction) -> Fallible<Self> {
        let mut entities = BTreeMap::new();
        for local in world.iter_entities().map(|entity| entity.id()) {
            let remote = replica
                .remote(local)
                .ok_or_else(|| format!("{local} is not the server's"))?;
            let description = Description::new(world, local, |target| replica.remote(target));
            if entities.insert(remote, description).is_some() {
                return Err(format!("the server's {remote} is here twice").into());
            }
        }
        Ok(Self {
            entities,
            predicted: prediction.state(),
            corrections: prediction.corrections,
        })
    }

    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// Fails with the first difference from the server's `world`, as `player` sees it.
    pub fn check(&self, world: &World, player: Entity) -> Result<(), String> {
        let shown = BTreeSet::from_iter(in_sight(world, player));
        if let Some(extra) = self.entities.keys().find(|entity| !shown.contains(entity)) {
            return Err(format!("it has {extra}, which is not shown"));
        }
        for &entity in &shown {
            let expected = Description::new(world, entity, |target| shown.get(&target).copied());
            match self.entities.get(&entity) {
                Some(found) if *found == expected => {}
                Some(found) => return Err(format!("its {entity} is {found:?}, not {expected:?}")),
                None => return Err(format!("it lacks {entity}")),
            }
        }

        let (predicted, actual) = (
            self.predicted,
            PlayerState::of(world, player).expect("a player"),
        );
        if predicted != actual {
            return Err(format!("it predicts {predicted:?}, not {actual:?}"));
        }
        // Corrections would hide a wrong prediction, so each must have a cause.
        let (corrections, bumps) = (self.corrections.count, bumps(world, player));
        if corrections > bumps {
            return Err(format!(
                "it needed {corrections} corrections for {bumps} bumps"
            ));
        }
        Ok(())
    }
}

pub fn bumps(world: &World, player: Entity) -> u32 {
    world.get::<Bumps>(player).expect("a player").0
}
