//! Puts a world together from the parts of a file of either format, and checks that they agree.

use std::collections::HashSet;

use super::{
    LoadError,
    catalog::Catalog,
    format::{Layout, Section, TableLayout},
};
use crate::{
    base::{entity::Entity, type_map::TypeMap},
    component::Component,
    storage::{BadOwner, BadValues, ColumnType, Loader},
    turns::{SavedTurns, Wait, WaitPart},
    world::World,
};

const IN_ORDER: &str = "components come before all else";

pub(super) struct Assembly<'c> {
    catalog: &'c Catalog,
    /// It has no entities until the resources begin.
    pub world: World,
    /// `None` from then on.
    loader: Option<Loader>,
    section: Section,
    /// The names that the section has had.
    seen: HashSet<String>,
    /// The name whose values are being read.
    name: &'c str,
    /// For each kind of value, the entry of the schema that the file has it under.
    sources: TypeMap<usize>,
    waits: Vec<WaitPart<Wait>>,
    /// The actors that waited for something that the schema ignores.
    restarted: Vec<Entity>,
}

impl<'c> Assembly<'c> {
    pub fn new(catalog: &'c Catalog, layout: Layout<'_>) -> Result<Self, LoadError> {
        if layout.schema != catalog.version {
            return Err(LoadError::OtherSchema {
                version: layout.schema,
            });
        }
        if !(layout.tables.first()).is_some_and(|table| table.components.is_empty()) {
            return Err(LoadError::corrupt(
                "the first table must be the one with no components",
            ));
        }
        let mut this = Self {
            catalog,
            world: World::new(),
            loader: None,
            section: Section::Columns,
            seen: HashSet::new(),
            name: "",
            sources: TypeMap::default(),
            waits: Vec::new(),
            restarted: Vec::new(),
        };
        let (mut loader, mut listed) = (Loader::new(this.world.window().now), HashSet::new());
        for table in layout.tables {
            let types = match this.types_of(&table) {
                // The schema no longer has one of its types, so the table would stay empty for ever.
                Err(_) if table.entities.is_empty() => continue,
                types => types?,
            };
            let mut names = table.components.clone();
            names.sort_unstable();
            if names.windows(2).any(|pair| pair[0] == pair[1]) || !listed.insert(names) {
                return Err(LoadError::corrupt(format_args!(
                    "the table of {:?} appears twice, or has a type twice",
                    table.components
                )));
            }
            loader.add_table(types, table.entities.into_owned());
        }
        loader.set_ids(layout.free.into_owned(), &layout.retired)?;
        this.loader = Some(loader);
        Ok(this)
    }

    fn types_of(&mut self, table: &TableLayout<'_>) -> Result<Vec<ColumnType>, LoadError> {
        let mut types = Vec::new();
        for name in &table.components {
            if let Some(index) = self.catalog.find(name, Section::Columns)? {
                if !table.entities.is_empty() {
                    self.note_source(index)?;
                }
                types.extend(self.catalog.entries[index].column);
            }
        }
        Ok(types)
    }

    /// A column is filled in one pass, so all its values must come under one name.
    fn note_source(&mut self, index: usize) -> Result<(), LoadError> {
        let entries = &self.catalog.entries;
        let first = *self.sources.entry(entries[index].kind).or_insert(index);
        if first == index {
            return Ok(());
        }
        Err(LoadError::Ambiguous {
            first: entries[first].name.to_string(),
            second: entries[index].name.to_string(),
            ty: entries[index].path,
        })
    }

    pub fn section(&self) -> Section {
        self.section
    }

    /// Goes on to the next section.
    pub fn begin(&mut self, section: Section) -> Result<(), LoadError> {
        self.section = section;
        self.seen.clear();
        if section != Section::Resources {
            return Ok(());
        }
        let loader = self.loader.take().expect(IN_ORDER);
        self.world.storage = loader.finish().map_err(|bad| match bad {
            BadValues::Lacking(kind) => {
                let name = &self.catalog.entries[self.sources[&kind]].name;
                LoadError::corrupt(format_args!("the values of \"{name}\" are missing"))
            }
            BadValues::Repeated(entity) => LoadError::RepeatedId { entity },
        })?;
        self.catalog.check_relationships(&self.world)
    }

    /// The index in the schema of the type whose values come next, or `None` if it is ignored.
    pub fn admit(&mut self, name: &str) -> Result<Option<usize>, LoadError> {
        let found = self.catalog.find(name, self.section)?;
        if !self.seen.insert(name.into()) {
            let cause = format_args!("the values of \"{name}\" appear twice");
            return Err(LoadError::corrupt(cause));
        }
        if let Some(index) = found {
            self.note_source(index)?;
            self.name = &self.catalog.entries[index].name;
        }
        Ok(found)
    }

    /// Takes the components of one type from `list`. The section decides whether that is read as
    /// `rows` or as `owned` values, since the type's `storage` may have changed since the save.
    #[inline]
    pub fn add_components<T: Component, V, E, List, Rows, Owned>(
        &mut self,
        list: List,
        rows: impl FnOnce(List) -> Rows,
        owned: impl FnOnce(List) -> Owned,
        make: impl Fn(V) -> T,
        refuse: impl Fn(LoadError) -> E,
    ) -> Result<(), E>
    where
        Rows: FnMut() -> Result<Option<V>, E>,
        Owned: FnMut() -> Result<Option<(Entity, V)>, E>,
    {
        if self.section == Section::Sparse {
            self.add_owned(owned(list), make, refuse)
        } else {
            self.add_rows(rows(list), make, refuse)
        }
    }

    /// Takes a value from `next` for each row of each table that has the type.
    #[inline]
    fn add_rows<T: Component, V, E>(
        &mut self,
        mut next: impl FnMut() -> Result<Option<V>, E>,
        make: impl Fn(V) -> T,
        refuse: impl Fn(LoadError) -> E,
    ) -> Result<(), E> {
        let (name, loader) = (self.name, self.loader.as_mut().expect(IN_ORDER));
        let too_few = || refuse(has_fault(name, "fewer values than entities"));
        loader.fill(|| next()?.map(&make).ok_or_else(too_few))?;
        match next()? {
            Some(_) => Err(refuse(has_fault(name, "more values than entities"))),
            None => Ok(()),
        }
    }

    /// Takes all the values of `next`, each with its entity.
    fn add_owned<T: Component, V, E>(
        &mut self,
        mut next: impl FnMut() -> Result<Option<(Entity, V)>, E>,
        make: impl Fn(V) -> T,
        refuse: impl Fn(LoadError) -> E,
    ) -> Result<(), E> {
        let (name, loader) = (self.name, self.loader.as_mut().expect(IN_ORDER));
        while let Some((entity, value)) = next()? {
            loader.add_owned(entity, make(value)).map_err(|bad| {
                refuse(match bad {
                    BadOwner::Dead => {
                        has_fault(name, &format!("a value for {entity}, which is not alive"))
                    }
                    BadOwner::Repeated => LoadError::RepeatedId { entity },
                })
            })?;
        }
        Ok(())
    }

    pub fn add_waits<A>(&mut self, parts: Vec<WaitPart<A>>, make: fn(A) -> Wait) {
        let made = |(actor, position, argument)| (actor, position, make(argument));
        self.waits.extend(parts.into_iter().map(made));
    }

    /// Their actors start afresh, since they might otherwise sleep for ever.
    pub fn lose_waits<A>(&mut self, parts: Vec<WaitPart<A>>) {
        self.restarted.extend(parts.iter().map(|part| part.0));
    }

    pub fn finish(mut self, mut turns: SavedTurns) -> Result<World, LoadError> {
        self.restarted.sort_unstable();
        turns.restart(&self.restarted);
        (self.waits).retain(|part| self.restarted.binary_search(&part.0).is_err());
        self.world.load_turns(&turns, self.waits)?;
        Ok(self.world)
    }
}

#[cold]
fn has_fault(name: &str, fault: &str) -> LoadError {
    LoadError::corrupt(format_args!("\"{name}\" has {fault}"))
}
