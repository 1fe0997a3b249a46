//! The accessor of a private field is private.

use pagemark::prelude::*;

mod bank {
    #[derive(pagemark::Component, Clone)]
    #[component(history = "fields")]
    pub struct Account {
        balance: u32,
    }
}

fn rob(mut account: Mut<bank::Account>) {
    *account.fields().balance() = 0;
}

fn main() {}
