//! A plain model of rounds, which asks every actor after every turn whether its wait is over.

use super::{
    edit::ROLES,
    script::Script,
    store::{Part, Row, Store},
};
use crate::values::*;
use pagemark::prelude::*;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Watch {
    Changed(Entity, usize),
    Key(usize, u8),
    Resource(usize),
}

impl Watch {
    fn wait(self) -> Wait {
        match self {
            Self::Changed(entity, kind) => with_kind!(kind, T => Wait::changed::<T>(entity)),
            Self::Key(kind, value) => with_kind!(kind, T => Wait::key(T::new(value))),
            Self::Resource(KEPT_RESOURCE) => Wait::resource::<KeptResource>(),
            Self::Resource(_) => Wait::resource::<LooseResource>(),
        }
    }

    /// Differs from an earlier look exactly if the watch has fired since.
    fn look(self, store: &Store) -> Vec<Option<u64>> {
        match self {
            Self::Changed(entity, kind) => vec![
                store.alive.get(&entity).map(|_| 0),
                store.rows[kind].get(&entity).map(Row::version),
                store.last_removals.get(&(entity, kind)).copied(),
            ],
            Self::Key(kind, value) => store.rows[kind]
                .iter()
                .filter(|(it, row)| row.value() == value && store.is_enabled(**it))
                .map(|(entity, _)| Some(entity.to_bits()))
                .collect(),
            Self::Resource(kind) => Self::Changed(Entity::PLACEHOLDER, kind).look(store),
        }
    }
}

/// A `Wait` that the model can read.
#[derive(Clone, Debug, PartialEq)]
pub struct Wish {
    watches: Vec<Watch>,
    rounds: Option<u64>,
}

impl Wish {
    pub fn random(script: &mut Script) -> Self {
        let watches = (0..script.dice.below(4))
            .map(|_| match (script.dice.below(8), script.kind()) {
                (0, kind) => Watch::Resource(KINDS + kind % 2),
                (1 | 2, kind) => Watch::Key(kind, script.value()),
                (_, kind) => Watch::Changed(script.target(), kind),
            })
            .collect();
        let rounds = (script.dice.below(4) != 0).then(|| script.dice.below(7) as u64);
        Self { watches, rounds }
    }

    pub fn wait(&self) -> Wait {
        let timer = self.rounds.map_or_else(Wait::forever, Wait::rounds);
        self.watches
            .iter()
            .map(|watch| watch.wait())
            .fold(timer, Wait::or)
    }
}

#[derive(Clone)]
enum State {
    Newborn,
    Awake(Wake),
    /// With the round of the wish, and a look at each of its watches.
    Asleep(Wish, u64, Vec<Vec<Option<u64>>>),
}

#[derive(Clone, Default)]
pub struct Polling {
    pub store: Store,
    pub round: u64,
    actors: BTreeMap<Entity, (Part, State)>,
    begun: bool,
    /// The bound below which actors have had their chance in this round.
    last: Option<Entity>,
}

impl Polling {
    fn poll(&mut self, added: [bool; ROLES]) {
        let store = &self.store;
        let mut before = std::mem::take(&mut self.actors);
        for (&entity, part) in &store.alive {
            let Some(part) = part.filter(|part| added[part.role]) else {
                continue;
            };
            let state = match before
                .remove(&entity)
                .filter(|(old, _)| old.life == part.life)
            {
                None if self.begun => State::Newborn,
                None => State::Awake(Wake::Inserted),
                Some((old, State::Asleep(wish, round, looks))) => {
                    let mut watches = wish.watches.iter().zip(&looks);
                    match watches.find(|(watch, look)| watch.look(store) != **look) {
                        Some((watch, _)) => State::Awake(Wake::Watched(watch.wait())),
                        None if old != part => State::Awake(Wake::Inserted),
                        None => State::Asleep(wish, round, looks),
                    }
                }
                Some((_, state)) => state,
            };
            self.actors.insert(entity, (part, state));
        }
    }

    /// A snapshot has those awake whom the next poll would wake, and leaves new actors out.
    pub fn reload(&mut self, added: [bool; ROLES]) {
        let known = self.actors.clone();
        self.poll(added);
        let is_known =
            |entity: &Entity, life| known.get(entity).is_some_and(|it| it.0.life == life);
        self.actors
            .retain(|entity, (part, _)| is_known(entity, part.life));
    }

    /// Whose turn it is, and why. `None` ends the round.
    pub fn next_turn(&mut self, added: [bool; ROLES]) -> Option<(Entity, Wake)> {
        self.poll(added);
        if !std::mem::replace(&mut self.begun, true) {
            for (_, state) in self.actors.values_mut() {
                if let State::Asleep(wish, round, _) = state
                    && wish
                        .rounds
                        .is_some_and(|rounds| *round + rounds <= self.round)
                {
                    *state = State::Awake(Wake::Rounds);
                }
            }
        }
        let next = self
            .actors
            .iter()
            .find_map(|(&entity, (_, state))| match state {
                State::Awake(wake) if Some(entity) > self.last && self.store.is_enabled(entity) => {
                    Some((entity, wake.clone()))
                }
                _ => None,
            });
        self.last = next.as_ref().map(|(entity, _)| *entity);
        if next.is_none() {
            (self.begun, self.round) = (false, self.round + 1);
            for (_, state) in self.actors.values_mut() {
                if let State::Newborn = state {
                    *state = State::Awake(Wake::Inserted);
                }
            }
        }
        next
    }

    /// Ends a turn whose edits are in the store.
    pub fn end_turn(&mut self, actor: Entity, wish: &Wish, added: [bool; ROLES]) {
        self.poll(added);
        let Some((_, state @ State::Awake(_))) = self.actors.get_mut(&actor) else {
            return;
        };
        let is_dead = |watch: &Watch| matches!(watch, Watch::Changed(target, _) if !self.store.alive.contains_key(target));
        *state =
            if wish.rounds.is_some_and(|rounds| rounds <= 1) || wish.watches.iter().any(is_dead) {
                State::Awake(Wake::Rounds)
            } else {
                let looks = wish.watches.iter().map(|watch| watch.look(&self.store));
                State::Asleep(wish.clone(), self.round, looks.collect())
            };
    }

    pub fn waiting_for(&self, entity: Entity) -> Option<Wait> {
        self.store.alive.get(&entity)?;
        let State::Asleep(wish, round, _) = &self.actors.get(&entity)?.1 else {
            return Some(Wait::next_round());
        };
        let rounds = wish.rounds.map(|rounds| round + rounds + 1 - self.round);
        Some(
            Wish {
                rounds,
                ..wish.clone()
            }
            .wait(),
        )
    }
}
