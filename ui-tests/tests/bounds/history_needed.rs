//! Only types with `history` have a past, and only those with `"fields"` have `fields()`.

use pagemark::prelude::*;

#[derive(Resource, Clone)]
struct Plain(u32);

#[derive(Component, Clone)]
#[component(history)]
struct Whole(u32);

fn get(past: Past, entity: Entity) {
    past.get::<Plain>(entity);
}

fn resource(past: Past) {
    past.resource::<Plain>();
}

fn fields(mut whole: Mut<Whole>) {
    whole.fields();
}

fn main() {}
