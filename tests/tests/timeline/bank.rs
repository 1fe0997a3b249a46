//! The accounts and events that the chosen cases use.

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, EventId, Timeline};

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
pub struct Balance(pub u64);

pub fn bank<const N: usize>() -> (Timeline, [Entity; N]) {
    let mut world = World::new();
    let accounts = [(); N].map(|()| world.spawn(Balance(1)).id());
    (Timeline::new(world), accounts)
}

pub fn balance(timeline: &Timeline, account: Entity) -> u64 {
    timeline.world().get::<Balance>(account).unwrap().0
}

/// Writes only if the amount is not 0.
pub struct Deposit(pub Entity, pub u64);

impl Event for Deposit {
    fn run(&self, at: &mut impl Accessor) {
        if let Some(mut balance) = at.get_mut::<Balance>(self.0).filter(|_| self.1 != 0) {
            balance.0 += self.1;
        }
    }
}

/// Adds the first balance, or 100 if there is none, to the second.
pub struct Match(pub Entity, pub Entity);

impl Event for Match {
    fn run(&self, at: &mut impl Accessor) {
        let amount = at.get::<Balance>(self.0).map_or(100, |balance| balance.0);
        Deposit(self.1, amount).run(at);
    }
}

pub struct Cancel(pub EventId);

impl Event for Cancel {
    fn run(&self, at: &mut impl Accessor) {
        at.cancel(self.0);
    }
}

/// What `Open` made.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
pub struct Opened(pub Entity, pub EventId);

/// If the balance is odd, opens another account and schedules a deposit to it.
pub struct Open(pub Entity);

impl Event for Open {
    fn run(&self, at: &mut impl Accessor) {
        let sum = at.get::<Balance>(self.0).unwrap().0;
        if sum % 2 == 1 {
            let account = at.spawn(Balance(sum));
            let deposit = at.schedule(at.now() + sum, Deposit(account, 10));
            at.insert(self.0, Opened(account, deposit));
        }
    }
}
