//! A bundle is taken apart when it is stored, which a destructor forbids.

use pagemark::prelude::*;

#[derive(Component)]
struct Name(String);

#[derive(Bundle)]
struct Named {
    name: Name,
}

impl Drop for Named {
    fn drop(&mut self) {}
}

fn main() {}
