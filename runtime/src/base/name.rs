//! The names of types and systems, as messages show them.

use std::{any::type_name, fmt};

/// Prints without lifetimes, and without the paths of this crate's modules, which users cannot
/// name. Other paths stay, as they tell types of one name apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(pub &'static str);

impl Name {
    pub fn of<T: ?Sized>() -> Self {
        Self(type_name::<T>())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.replace("'_, ", "").replace("<'_>", "");
        let ends_path = |it: char| !it.is_alphanumeric() && it != '_' && it != ':';
        name.split_inclusive(ends_path).try_for_each(|path| {
            f.write_str(match path.rsplit_once("::") {
                Some((_, last)) if path.starts_with("pagemark::") => last,
                _ => path,
            })
        })
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
