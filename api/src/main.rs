//! Prints the public items in the rustdoc JSON file that is its argument, sorted and one a line.
//!
//! `Send` and `Sync` are left to the test `api_guidelines`, as their bounds name private types.

use std::{
    collections::{BTreeSet, HashSet},
    error::Error,
};

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::env::args_os().nth(1).ok_or("give the JSON file")?;
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .omit_auto_trait_impls(true)
        .build()?;
    let trait_impls: HashSet<_> = (api.items().map(|item| (item.id(), item.to_string())))
        .filter(|(_, line)| line.starts_with("impl") && line.contains(" for "))
        .map(|(id, _)| id)
        .collect();

    let mut lines = BTreeSet::new();
    for item in api.items() {
        let line = item.to_string();
        // The line of the impl says all, but for its associated types.
        let in_trait_impl = item.parent_id().is_some_and(|id| trait_impls.contains(&id));
        if !in_trait_impl || line.starts_with("pub type") {
            lines.insert(line);
        }
    }
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}
