use pagemark::prelude::*;

struct Hit;

fn main() {
    World::new().write_message(Hit);
}
