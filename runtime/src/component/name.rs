//! A label for an entity.

use std::{borrow::Cow, fmt, ops::Deref};

use super::{
    Component,
    change::{Kept, RowTracked},
};

/// What people call an entity. It need not be unique.
///
/// It has `history`, so a rewind restores it. To be saved, it needs an entry in the schema.
///
/// ```
/// # use pagemark::all::*;
/// let mut world = World::new();
/// let hero = world.spawn(Name::new("Ada")).id();
/// world.get_mut::<Name>(hero).unwrap().mutate(|name| name.push_str(" the Bold"));
/// assert_eq!(world.get::<Name>(hero).unwrap().as_str(), "Ada the Bold");
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Name(Cow<'static, str>);

impl Component for Name {
    type Tracking = Kept<RowTracked, false, false>;
    const CLONE_FN: Option<fn(&Self) -> Self> = Some(Self::clone);
}

impl Name {
    /// A name from a `String`, or from a literal, which is not copied.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// Replaces the text.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>) {
        self.0 = name.into();
    }

    /// Edits the text in place.
    pub fn mutate(&mut self, edit: impl FnOnce(&mut String)) {
        edit(self.0.to_mut());
    }

    /// The text.
    #[inline]
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Name {
    #[inline]
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl From<&'static str> for Name {
    fn from(name: &'static str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.0.into_owned()
    }
}

impl From<&Name> for String {
    fn from(name: &Name) -> Self {
        name.as_str().to_owned()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
