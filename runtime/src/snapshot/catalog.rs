//! A schema as a table, for looking types up by name and names by type.

use std::{
    any::{TypeId, type_name},
    borrow::Cow,
    collections::HashMap,
};

use super::{LoadError, Registry, Schema, format::Section, schema::Sealed};
use crate::{
    base::type_map::TypeMap,
    component::{Component, Resource, Tracked},
    relation::{Relationship, find_fault},
    storage::ColumnType,
    turns::Watching,
    world::World,
};

pub(super) struct SchemaEntry {
    pub name: Cow<'static, str>,
    pub path: &'static str,
    /// The type as a component. `None` for a wait.
    column: Option<ColumnType>,
    pub section: Section,
}

type FindFault = fn(&World) -> Option<String>;

#[derive(Default)]
pub(super) struct Catalog {
    pub version: u32,
    /// In the schema's order.
    pub entries: Vec<SchemaEntry>,
    by_name: HashMap<(Section, Cow<'static, str>), usize>,
    by_kind: TypeMap<usize>,
    skipped: TypeMap<()>,
    relationships: Vec<(&'static str, FindFault)>,
}

/// What saving does with a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// It has this index in the schema.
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

    /// `kind` is a `ColumnType::kind` or a `Watching::kind`, whichever `section` holds.
    fn add<T: Component>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        section: Section,
        kind: TypeId,
    ) {
        let (name, index, path) = (name.into(), self.entries.len(), type_name::<T>());
        if let Some(other) = self
            .by_name
            .insert((section.namespace(), name.clone()), index)
        {
            let other = self.entries[other].path;
            panic!(
                "the schema calls both `{other}` and `{path}` \"{name}\"; list each once, under its own name"
            );
        }
        let column = (section != Section::Waits).then(ColumnType::of::<T>);
        let skipped = column.is_some() && self.skipped.contains_key(&TypeId::of::<T>());
        if skipped || self.by_kind.insert(kind, index).is_some() {
            listed_twice(path);
        }
        self.entries.push(SchemaEntry {
            name,
            path,
            column,
            section,
        });
    }

    fn add_component<T: Component>(&mut self, name: Cow<'static, str>) {
        let section = if T::SPARSE {
            Section::Sparse
        } else {
            Section::Columns
        };
        self.add::<T>(name, section, ColumnType::of::<T>().kind());
    }

    /// Refuses a loaded world in which the two sides of a relationship disagree.
    pub fn check_relationships(&self, world: &World) -> Result<(), LoadError> {
        let mut all = self.relationships.iter();
        match all.find_map(|(name, find_fault)| Some((name, find_fault(world)?))) {
            Some((name, fault)) => Err(LoadError::corrupt(format_args!("in \"{name}\", {fault}"))),
            None => Ok(()),
        }
    }

    pub fn index_of(&self, kind: TypeId) -> Option<usize> {
        self.by_kind.get(&kind).copied()
    }

    /// The type of a component that a file lists in a table.
    pub fn column(&self, name: &str) -> Result<ColumnType, LoadError> {
        let entry = &self.entries[self.find(name, Section::Columns)?];
        Ok(entry.column.expect("only a wait has none"))
    }

    pub fn treatment(&self, ty: &ColumnType) -> Treatment {
        match self.index_of(ty.kind()) {
            Some(index) => Treatment::Saved(index),
            None if self.skipped.contains_key(&ty.key().id) || ty.is_ours() => Treatment::Skipped,
            None if ty.key().transient => Treatment::Skipped,
            None => Treatment::Unregistered,
        }
    }

    pub fn name_of(&self, kind: TypeId) -> &str {
        &self.entries[self.by_kind[&kind]].name
    }

    /// The index of the type that a file lists as `name` in `section`.
    pub fn find(&self, name: &str, section: Section) -> Result<usize, LoadError> {
        let found = self.by_name.get(&(section.namespace(), name.into()));
        (found.copied()).ok_or_else(|| LoadError::UnknownType { name: name.into() })
    }
}

fn listed_twice(path: &str) -> ! {
    panic!("the schema has `{path}` twice; list each once, under its own name")
}

impl Sealed for Catalog {}

impl Registry for Catalog {
    fn component<T: Component>(&mut self, name: &'static str) {
        if !T::LIFECYCLE_HOOKS.is_relationship() {
            self.add_component::<T>(name.into());
        }
    }

    fn relationship<R: Relationship>(&mut self, name: &'static str) {
        self.add_component::<R>(name.into());
        self.add_component::<R::RelationshipTarget>(format!("{name}#sources").into());
        self.relationships.push((name, find_fault::<R>));
    }

    fn resource<R: Resource>(&mut self, name: &'static str) {
        self.add::<R>(
            name,
            Section::Resources,
            ColumnType::of_resource::<R>().kind(),
        );
    }

    fn skip<T: Component>(&mut self) {
        let id = TypeId::of::<T>();
        if (self.entries.iter().flat_map(|entry| &entry.column)).any(|ty| ty.key().id == id) {
            listed_twice(type_name::<T>());
        }
        self.skipped.insert(id, ());
    }

    fn wait_changed<T: Tracked>(&mut self, name: &'static str) {
        self.add::<T>(name, Section::Waits, Watching::changed::<T>());
    }

    fn wait_key<T: Tracked>(&mut self, name: &'static str) {
        self.add::<T>(name, Section::Waits, Watching::key::<T>());
    }

    fn wait_resource<R: Resource>(&mut self, name: &'static str) {
        self.add::<R>(name, Section::Waits, Watching::resource::<R>());
    }
}
