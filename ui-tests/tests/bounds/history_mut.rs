//! A `Mut` with history sees every write, and stays on its thread.

use pagemark::prelude::*;

#[derive(Component, Clone)]
#[component(history)]
struct Health(u32);

fn bypass(mut health: Mut<Health>) {
    health.bypass_change_detection().0 = 0;
}

fn send(health: Mut<Health>) {
    std::thread::scope(|scope| {
        scope.spawn(move || drop(health));
    });
}

fn main() {}
