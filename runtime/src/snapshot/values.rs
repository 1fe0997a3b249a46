//! Reads the sections: for each type, its name and then its values.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, SeqAccess, Visitor},
};

use super::{
    LoadError, Schema,
    assemble::Assembly,
    format::Section,
    load::LoadState,
    schema::{TypeTask, with_type},
};
use crate::{
    component::{Component, Resource},
    turns::{Wait, WaitPart},
};

/// Reads the section that the assembly has begun.
pub(super) struct SectionReader<'r, 't, S> {
    state: &'r LoadState,
    assembly: &'t mut Assembly<'r>,
    schema: PhantomData<S>,
}

impl<'r, 't, S> SectionReader<'r, 't, S> {
    pub fn new(state: &'r LoadState, assembly: &'t mut Assembly<'r>) -> Self {
        Self {
            state,
            assembly,
            schema: PhantomData,
        }
    }

    /// Passes over the values of a type that the schema ignores.
    fn pass<'de, A: SeqAccess<'de>>(&mut self, pair: &mut A) -> Result<Option<()>, A::Error> {
        if self.assembly.section() != Section::Waits {
            return Ok(pair.next_element::<IgnoredAny>()?.map(drop));
        }
        let parts = pair.next_element::<Vec<WaitPart<IgnoredAny>>>()?;
        Ok(parts.map(|parts| self.assembly.lose_waits(parts)))
    }
}

impl<'de, S: Schema> DeserializeSeed<'de> for SectionReader<'_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_seq(self)
    }
}

impl<'de, S: Schema> Visitor<'de> for SectionReader<'_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of types")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut pairs: A) -> Result<(), A::Error> {
        while pairs.next_element_seed(PairReader(&mut self))?.is_some() {}
        Ok(())
    }
}

/// Reads one name, and the values that follow it.
struct PairReader<'p, 'r, 't, S>(&'p mut SectionReader<'r, 't, S>);

impl<'de, S: Schema> DeserializeSeed<'de> for PairReader<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_tuple(2, self)
    }
}

impl<'de, S: Schema> Visitor<'de> for PairReader<'_, '_, '_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a type's name and its values")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<(), A::Error> {
        let state = self.0.state;
        let missing = |length| de::Error::invalid_length(length, &"a name and its values");
        let name: String = pair.next_element()?.ok_or_else(|| missing(0))?;
        let admitted = self.0.assembly.admit(&name);
        let Some(index) = admitted.map_err(|error| state.refuse::<A::Error>(error))? else {
            let passed = self.0.pass(&mut pair).map_err(|error| {
                state.refuse::<A::Error>(LoadError::Unreadable {
                    name: Some(name),
                    cause: format!(
                        "{error} (only a format that describes itself can `ignore` a type; in any other, keep the type and remove it after loading)"
                    ),
                })
            });
            return passed?.ok_or_else(|| missing(1));
        };
        state.reading.set(Some(index));
        (pair.next_element_seed(ValuesReader(self.0, index))?).ok_or_else(|| missing(1))?;
        state.reading.set(None);
        Ok(())
    }
}

/// Reads the values of the type at one index in the schema.
struct ValuesReader<'p, 'r, 't, S>(&'p mut SectionReader<'r, 't, S>, usize);

impl<'de, S: Schema> DeserializeSeed<'de> for ValuesReader<'_, '_, '_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        with_type::<S, _>(self.1, Read(self.0, input, PhantomData))
    }
}

struct Read<'p, 'r, 't, 'de, S, D>(&'p mut SectionReader<'r, 't, S>, D, PhantomData<&'de ()>);

impl<'de, S, D: Deserializer<'de>> TypeTask for Read<'_, '_, '_, 'de, S, D> {
    type Output = Result<(), D::Error>;

    fn component<T: Component, V: DeserializeOwned>(
        self,
        _: impl Fn(&T) -> &V,
        make: impl Fn(V) -> T,
    ) -> Self::Output {
        (self.1).deserialize_seq(Rows(self.0.state, self.0.assembly, make, PhantomData))
    }

    fn component_from<Old: DeserializeOwned, T: Component + From<Old>>(self) -> Self::Output {
        let make = <T as From<Old>>::from;
        (self.1).deserialize_seq(Rows(self.0.state, self.0.assembly, make, PhantomData))
    }

    fn resource<R: Resource + DeserializeOwned>(self) -> Self::Output {
        self.resource_from::<R, R>()
    }

    fn resource_from<Old: DeserializeOwned, R: Resource + From<Old>>(self) -> Self::Output {
        Old::deserialize(self.1).map(|old| self.0.assembly.world.insert_resource(R::from(old)))
    }

    fn wait<A: DeserializeOwned>(self, make: fn(A) -> Wait) -> Self::Output {
        Vec::deserialize(self.1).map(|parts| self.0.assembly.add_waits(parts, make))
    }
}

/// Reads the components of one type, which `M` makes of each `V`. It never trusts the list's own count.
struct Rows<'a, 'r, M, V>(&'r LoadState, &'a mut Assembly<'r>, M, PhantomData<V>);

impl<'de, T: Component, V: DeserializeOwned, M: Fn(V) -> T> Visitor<'de> for Rows<'_, '_, M, V> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of components")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<(), A::Error> {
        let Self(state, assembly, make, _) = self;
        let refuse = |error| state.refuse(error);
        assembly.add_components(values, elements, elements, make, refuse)
    }
}

/// Gives the elements of `list`, one at each call.
fn elements<'de, A: SeqAccess<'de>, V: DeserializeOwned>(
    mut list: A,
) -> impl FnMut() -> Result<Option<V>, A::Error> {
    move || list.next_element()
}
