use pagemark::prelude::*;

#[derive(SystemParam)]
struct Tools<'w, 's> {
    commands: Commands<'w, 's>,
    count: u32,
}

fn main() {}
