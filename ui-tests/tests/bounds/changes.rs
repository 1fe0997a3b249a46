use pagemark::all::*;

#[derive(Component)]
struct Health(u32);

#[derive(Component, Clone)]
#[component(change = "none")]
struct Untracked;

fn mutable(_: QueryChanges<&mut Health>) {}

fn untracked(_: QueryChanges<(&Health, Option<&Untracked>)>) {}

fn change_filter(_: QueryChanges<Entity, (With<Untracked>, Changed<Health>)>) {}

fn untracked_values(_: ValueChanges<Untracked>) {}

fn values_without_clone(_: ValueChanges<Health>) {}

fn main() {}
