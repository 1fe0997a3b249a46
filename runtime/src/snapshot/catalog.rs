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
    system::messages::{Message, Messages},
    turns::Watching,
    world::World,
};

pub(super) struct SchemaEntry {
    pub name: Cow<'static, str>,
    pub path: &'static str,
    /// The type as a component. `None` for a wait or a message.
    pub column: Option<ColumnType>,
    pub section: Section,
    /// A `ColumnType::kind`, a `Watching::kind` or the id of a `Messages`, whichever `section` holds.
    pub kind: TypeId,
    /// Whether the name is that of an older type, which is only loaded.
    pub converts: bool,
}

impl SchemaEntry {
    fn of<T: Component>(
        name: impl Into<Cow<'static, str>>,
        section: Section,
        kind: TypeId,
    ) -> Self {
        let has_values = !matches!(section, Section::Waits | Section::Messages);
        Self {
            name: name.into(),
            path: type_name::<T>(),
            column: has_values.then(ColumnType::of::<T>),
            section,
            kind,
            converts: false,
        }
    }

    fn component<T: Component>(name: impl Into<Cow<'static, str>>) -> Self {
        let section = if T::SPARSE {
            Section::Sparse
        } else {
            Section::Columns
        };
        Self::of::<T>(name, section, ColumnType::of::<T>().kind())
    }

    fn resource<R: Resource>(name: &'static str) -> Self {
        let kind = ColumnType::of_resource::<R>().kind();
        Self::of::<R>(name, Section::Resources, kind)
    }

    fn converted(self) -> Self {
        Self {
            converts: true,
            ..self
        }
    }
}

/// What follows the name of a relationship in that of its other side.
const SOURCES: &str = "#sources";

type FindFault = fn(&World) -> Option<String>;

#[derive(Default)]
pub(super) struct Catalog {
    pub version: u32,
    /// In the schema's order.
    pub entries: Vec<SchemaEntry>,
    by_name: HashMap<(Section, Cow<'static, str>), usize>,
    by_kind: TypeMap<usize>,
    skipped: TypeMap<()>,
    ignored: Vec<&'static str>,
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

    fn add(&mut self, entry: SchemaEntry) {
        let (name, index, path) = (&entry.name, self.entries.len(), entry.path);
        let key = (entry.section.namespace(), name.clone());
        if let Some(other) = self.by_name.insert(key, index) {
            let other = self.entries[other].path;
            panic!(
                "the schema calls both `{other}` and `{path}` \"{name}\"; list each once, under its own name"
            );
        }
        let skipped = (entry.column).is_some_and(|ty| self.skipped.contains_key(&ty.key().id));
        if !entry.converts && (skipped || self.by_kind.insert(entry.kind, index).is_some()) {
            listed_twice(path);
        }
        self.entries.push(entry);
    }

    /// Refuses a world in which the two sides of a relationship disagree.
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

    #[cfg(feature = "save")]
    pub fn skips(&self, id: TypeId) -> bool {
        self.skipped.contains_key(&id)
    }

    pub fn treatment(&self, ty: &ColumnType) -> Treatment {
        match self.index_of(ty.kind()) {
            Some(index) => Treatment::Saved(index),
            None if self.skipped.contains_key(&ty.key().id) || ty.is_internal() => {
                Treatment::Skipped
            }
            None if ty.key().transient => Treatment::Skipped,
            None => Treatment::Unregistered,
        }
    }

    /// The index of the type that a file lists as `name` in `section`, or `None` if that is ignored.
    pub fn find(&self, name: &str, section: Section) -> Result<Option<usize>, LoadError> {
        let found = self.by_name.get(&(section.namespace(), name.into()));
        let link = name.strip_suffix(SOURCES).unwrap_or(name);
        if found.is_some() || self.ignored.contains(&name) || self.ignored.contains(&link) {
            Ok(found.copied())
        } else {
            Err(LoadError::UnknownType { name: name.into() })
        }
    }
}

fn listed_twice(path: &str) -> ! {
    panic!("the schema has `{path}` twice; list each once, under its own name")
}

impl Sealed for Catalog {}

impl Registry for Catalog {
    fn component<T: Component>(&mut self, name: &'static str) {
        if !T::LIFECYCLE_HOOKS.is_relationship() {
            self.add(SchemaEntry::component::<T>(name));
        }
    }

    fn relationship<R: Relationship>(&mut self, name: &'static str) {
        self.add(SchemaEntry::component::<R>(name));
        let sources = format!("{name}{SOURCES}");
        self.add(SchemaEntry::component::<R::RelationshipTarget>(sources));
        self.relationships.push((name, find_fault::<R>));
    }

    fn resource<R: Resource>(&mut self, name: &'static str) {
        self.add(SchemaEntry::resource::<R>(name));
    }

    fn message<M: Message>(&mut self, name: &'static str) {
        let kind = TypeId::of::<Messages<M>>();
        self.add(SchemaEntry {
            path: type_name::<M>(),
            ..SchemaEntry::of::<Messages<M>>(name, Section::Messages, kind)
        });
    }

    fn component_from<Old, New: Component>(&mut self, name: &'static str) {
        assert!(
            !New::LIFECYCLE_HOOKS.is_relationship(),
            "\"{name}\" cannot be converted to `{}`, which is one side of a relationship; load it as a plain component, and link the entities afterwards",
            type_name::<New>()
        );
        self.add(SchemaEntry::component::<New>(name).converted());
    }

    fn resource_from<Old, New: Resource>(&mut self, name: &'static str) {
        self.add(SchemaEntry::resource::<New>(name).converted());
    }

    fn ignore(&mut self, name: &'static str) {
        self.ignored.push(name);
    }

    fn skip<T: Component>(&mut self) {
        let id = TypeId::of::<T>();
        let saved = self.entries.iter().filter(|entry| !entry.converts);
        if (saved.flat_map(|entry| &entry.column)).any(|ty| ty.key().id == id) {
            listed_twice(type_name::<T>());
        }
        self.skipped.insert(id, ());
    }

    fn wait_changed<T: Tracked>(&mut self, name: &'static str) {
        self.add(SchemaEntry::of::<T>(
            name,
            Section::Waits,
            Watching::changed::<T>(),
        ));
    }

    fn wait_key<T: Tracked>(&mut self, name: &'static str) {
        self.add(SchemaEntry::of::<T>(
            name,
            Section::Waits,
            Watching::key::<T>(),
        ));
    }

    fn wait_resource<R: Resource>(&mut self, name: &'static str) {
        self.add(SchemaEntry::of::<R>(
            name,
            Section::Waits,
            Watching::resource::<R>(),
        ));
    }
}
