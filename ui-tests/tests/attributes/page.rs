//! Each wrong way to write `page`.

use pagemark::prelude::*;

#[derive(Component)]
#[component(change = "indexed", page = 100)]
struct NotAPowerOfTwo;

#[derive(Component)]
#[component(change = "indexed", page = 8)]
struct TooSmall;

#[derive(Component)]
#[component(change = "indexed", page = 8192)]
struct TooLarge;

#[derive(Component)]
#[component(change = "indexed", page = -64)]
struct Negative;

#[derive(Component)]
#[component(change = "indexed", page = 340282366920938463463374607431768211456)]
struct Overflowing;

#[derive(Component)]
#[component(change = "indexed", page = "64")]
struct Quoted;

#[derive(Component)]
#[component(change = "indexed", page = ROWS)]
struct Constant;

#[derive(Component)]
#[component(change = "indexed", page = 16 * 4)]
struct Expression;

#[derive(Component)]
#[component(page = 64)]
struct NotIndexed;

#[derive(Component)]
#[component(change = "none", page = 64)]
struct Untracked;

fn main() {}
