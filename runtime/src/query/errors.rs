//! Why a query has no answer.

use std::{error::Error, fmt};

use crate::base::{
    entity::{Entity, NoSuchEntity},
    name::Name,
};

/// Why a query has nothing for an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryEntityError {
    /// The entity lacks a component that the query needs, or fails its filter.
    QueryDoesNotMatch(Entity),
    /// The entity does not exist.
    NotSpawned(NoSuchEntity),
    /// `get_many_mut` was given the entity twice.
    AliasedMutability(Entity),
}

impl fmt::Display for QueryEntityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QueryDoesNotMatch(entity) => {
                write!(
                    f,
                    "entity {entity} lacks a component of the query, or fails its filter"
                )
            }
            Self::NotSpawned(error) => error.fmt(f),
            Self::AliasedMutability(entity) => {
                write!(
                    f,
                    "entity {entity} is listed twice, but can be borrowed mutably only once"
                )
            }
        }
    }
}

impl Error for QueryEntityError {}

/// Why a query does not have exactly one entity. Each variant holds the name of the query's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QuerySingleError {
    /// It has none.
    NoEntities(&'static str),
    /// It has more than one.
    MultipleEntities(&'static str),
}

impl fmt::Display for QuerySingleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (query, found) = match self {
            Self::NoEntities(query) => (query, "none"),
            Self::MultipleEntities(query) => (query, "several"),
        };
        let query = Name(query);
        write!(f, "`{query}` should match one entity, but matches {found}")
    }
}

impl Error for QuerySingleError {}
