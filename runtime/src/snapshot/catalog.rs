//! A schema as a table, for looking types up by name and names by type.

use std::{
    any::{TypeId, type_name},
    collections::HashMap,
};

use super::{LoadError, Registry, Schema, format::Section, schema::Sealed};
use crate::{
    base::type_map::TypeMap,
    component::{Component, Resource, Tracked},
    storage::ColumnType,
    turns::Watching,
};

pub(super) struct Entry {
    pub name: &'static str,
    pub path: &'static str,
    column: Option<ColumnType>,
    pub section: Section,
}

#[derive(Default)]
pub(super) struct Catalog {
    pub version: u32,
    /// In the schema's order.
    pub entries: Vec<Entry>,
    by_name: HashMap<(Section, &'static str), usize>,
    by_kind: TypeMap<usize>,
    skipped: TypeMap<()>,
}

/// What saving does with a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It has this place in the schema.
    Saved(usize),
    Skipped,
    Unregistered,
}

impl Catalog {
    pub fn of<S: Schema>() -> Self {
        let mut catalog = Self {
            version: S::VERSION,
            ..Self::default()
        };
        S::register(&mut catalog);
        catalog
    }

    fn add(&mut self, kind: TypeId, entry: Entry) {
        let (place, Entry { name, path, .. }) = (self.entries.len(), &entry);
        if let Some(other) = self
            .by_name
            .insert((entry.section.namespace(), name), place)
        {
            let other = self.entries[other].path;
            panic!(
                "the schema calls both `{other}` and `{path}` \"{name}\"; list each once, under its own name"
            );
        }
        let skipped =
            (entry.column.as_ref()).is_some_and(|ty| self.skipped.contains_key(&ty.key().id));
        if skipped || self.by_kind.insert(kind, place).is_some() {
            listed_twice(path);
        }
        self.entries.push(entry);
    }

    fn add_values(&mut self, name: &'static str, ty: ColumnType, section: Section) {
        let (path, column) = (ty.key().name, Some(ty));
        self.add(
            ty.kind(),
            Entry {
                name,
                path,
                column,
                section,
            },
        );
    }

    fn add_wait<T>(&mut self, name: &'static str, kind: TypeId) {
        let (path, column, section) = (type_name::<T>(), None, Section::Waits);
        self.add(
            kind,
            Entry {
                name,
                path,
                column,
                section,
            },
        );
    }

    pub fn place_of(&self, kind: TypeId) -> Option<usize> {
        self.by_kind.get(&kind).copied()
    }

    /// The type of a component that a file lists in a table.
    pub fn column(&self, name: &str) -> Result<ColumnType, LoadError> {
        let entry = &self.entries[self.find(name, Section::Columns)?];
        Ok(entry.column.expect("only a wait has none"))
    }

    pub fn fate(&self, ty: &ColumnType) -> Fate {
        match self.by_kind.get(&ty.kind()) {
            Some(&place) => Fate::Saved(place),
            None if self.skipped.contains_key(&ty.key().id) || ty.is_ours() => Fate::Skipped,
            None => Fate::Unregistered,
        }
    }

    pub fn name_of(&self, kind: TypeId) -> &'static str {
        self.entries[self.by_kind[&kind]].name
    }

    /// The place of the type that a file lists as `name` in `section`.
    pub fn find(&self, name: &str, section: Section) -> Result<usize, LoadError> {
        let found = self.by_name.get(&(section.namespace(), name));
        (found.copied()).ok_or_else(|| LoadError::UnknownType { name: name.into() })
    }
}

fn listed_twice(path: &str) -> ! {
    panic!("the schema has `{path}` twice; list each once, under its own name")
}

impl Sealed for Catalog {}

impl Registry for Catalog {
    fn component<T: Component>(&mut self, name: &'static str) {
        let section = if T::SPARSE {
            Section::Sparse
        } else {
            Section::Columns
        };
        self.add_values(name, ColumnType::of::<T>(), section);
    }

    fn resource<R: Resource>(&mut self, name: &'static str) {
        self.add_values(name, ColumnType::of_resource::<R>(), Section::Resources);
    }

    fn skip<T: Component>(&mut self) {
        let id = TypeId::of::<T>();
        let mut saved = self
            .entries
            .iter()
            .filter_map(|entry| entry.column.as_ref());
        if saved.any(|ty| ty.key().id == id) {
            listed_twice(type_name::<T>());
        }
        self.skipped.insert(id, ());
    }

    fn wait_changed<T: Tracked>(&mut self, name: &'static str) {
        self.add_wait::<T>(name, Watching::changed::<T>());
    }

    fn wait_key<T: Tracked>(&mut self, name: &'static str) {
        self.add_wait::<T>(name, Watching::key::<T>());
    }

    fn wait_resource<R: Resource>(&mut self, name: &'static str) {
        self.add_wait::<R>(name, Watching::resource::<R>());
    }
}
