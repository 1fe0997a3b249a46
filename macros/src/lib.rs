//! The derive macros of pagemark. Depend on `pagemark`, which re-exports them.
//!
//! Each derive is a folder of stages: `parse` turns syntax into a model, `validate` checks the
//! rules that span several parts of it, and `expand`, which cannot fail, writes thin impls whose
//! logic is in the runtime. No stage stops at a mistake, and an impl is written even after one, so
//! a single compile reports every mistake and none of their consequences.

mod bundle;
mod component;
mod emit;
mod errors;
mod event;
mod map_entities;
mod marker;
mod options;
mod placement;
mod query_data;
mod query_filter;
mod resource;
mod root;
mod system_param;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use crate::errors::Errors;

/// Makes a type a component: a value that an entity can have.
///
/// The type must be `Send + Sync + 'static`. A generic type is a component for the parameters that
/// make it so. Options go in one or more `#[component(..)]` attributes on the type:
///
/// | option | meaning |
/// |---|---|
/// | `change = "none"` | Writes are not tracked, so `Changed`, `Added` and `Ref` do not compile. |
/// | `change = "default"` | Each row records when it was added and last written. The default. |
/// | `change = "indexed"` | Pages of rows are summarised too, so readers skip unchanged ones. |
/// | `page = 64` | Rows per page: a power of two from 16 to 4096, or else 256. Needs `"indexed"`. |
/// | `storage = "Table"` | Stored with the entity's other components: fastest to iterate. The default. |
/// | `storage = "SparseSet"` | Stored apart: fastest to insert and remove. |
/// | `history` | Old values are kept for rewinds and past reads. Needs `Clone`; not with `"none"`. |
/// | `history = "fields"` | `Mut::fields` can also keep one field at a time. For structs. |
/// | `reclaim` | A value that has left the world is dropped on the reclaimer's thread. |
/// | `reclaim = path` | Such values go there in batches to a `fn(Vec<Self>)`. Not with `history`. |
/// | `immutable` | The value changes only by `insert` or `modify_component`, and a rewind restores it. |
/// | `transient` | Rewinds, seeks, saves and snapshots leave it alone, and it affects no id and no order. It is sparse. Not with `history` or a relationship, and it can require only transient types. |
/// | `on_add = path`, `on_insert`, `on_discard`, `on_remove`, `on_despawn` | A hook: a `fn(DeferredWorld, HookContext)`, or a call that returns one. `on_add` alone means `Self::on_add`. |
/// | `map_entities`, `map_entities = path` | Its ids are mapped by its own `MapEntities`, or by that function, in place of `#[entities]`. |
/// | `crate = path` | Where the runtime is, if it is renamed or re-exported. Every derive has this. |
///
/// Assigning through a `Mut` drops the old value in place, even with `reclaim`; `insert` hands it over.
///
/// `#[require(B, C(1), D { x: 1 }, E::Variant, F::new(1), G = value)]` lists components that are added
/// with this one where the entity lacks them. A bare type gets its default.
///
/// `#[entities]` on a field whose type is `MapEntities` has a clone of the entity map the ids in it.
///
/// `#[relationship(relationship_target = T)]` on a struct with an `Entity` makes it a `Relationship`, and
/// immutable. `allow_self_referential` lets it name its own entity. `#[relationship_target(relationship = R)]`
/// on a struct with a private `Vec<Entity>`, `EntityList` or `Entity` makes the other side, and `linked_spawn`
/// there despawns the sources with their target. Among several fields, `#[relationship]` marks the link, and the
/// others must be `Default`. Both sides are `"indexed"` unless they say otherwise.
///
/// `#[index]` on a field of a struct, or on the type, lets an `Index` find entities by that value.
/// It implies `change = "indexed"`.
///
/// | attribute | finds | key |
/// |---|---|---|
/// | `#[index]` | equal keys | `Clone + Eq + Hash` |
/// | `#[index(ordered)]` | ranges too | `Clone + Ord`, `f32` or `f64` |
/// | `#[index(spatial, cell = 16.0)]` | points near a point; only on a field | an array of 2 or 3 `f32` or `i32`; with the feature `glam`, `Vec2`, `Vec3`, `Vec3A`, or a vector of 2 or 3 integers of up to 32 bits |
#[proc_macro_derive(
    Component,
    attributes(component, entities, index, relationship, relationship_target, require)
)]
pub fn derive_component(input: TokenStream) -> TokenStream {
    run(input, component::derive)
}

/// Makes a struct a bundle: a set of components that are spawned, inserted or removed together.
///
/// Each field must be a component or another bundle. The struct is taken apart when it is stored,
/// so it cannot implement `Drop`.
///
/// A field with `#[bundle(ignore)]` may have any type that is `Default`. It is dropped, and `take` gives
/// the default. With `#[bundle(ignore_from_components)]` on the struct it needs no default, and the
/// struct cannot be taken.
///
/// `#[bundle(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    run(input, bundle::derive)
}

/// Makes a type a resource: a value of which a world has at most one.
///
/// This also implements `Component`, with default change tracking, so do not derive both.
///
/// `#[resource(history)]` and `#[resource(history = "fields")]` keep its old values, as on a
/// component. With `#[resource(unsaved)]`, saves and snapshots leave it out without an entry in their
/// schema, which suits a library's own state. `#[entities]` marks the fields that hold ids.
/// `#[resource(crate = path)]` says where the runtime is, if not at `::pagemark`.
// `component` is claimed only so that its use can be refused with an explanation.
#[proc_macro_derive(Resource, attributes(resource, component, entities))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    run(input, resource::derive)
}

/// Lets the ids in a type be mapped: those in the fields that have `#[entities]`.
///
/// `#[map_entities(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(MapEntities, attributes(entities, map_entities))]
pub fn derive_map_entities(input: TokenStream) -> TokenStream {
    run(input, map_entities::derive)
}

/// Makes a type a message: a value that systems send to each other.
///
/// `#[message(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(Message, attributes(message))]
pub fn derive_message(input: TokenStream) -> TokenStream {
    run(input, marker::derive_message)
}

/// Makes a type an event: a value that observers react to when it is triggered.
///
/// `#[event(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(Event, attributes(event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    run(input, event::derive_event)
}

/// Makes a struct an event for one entity. This also implements `Event`, so do not derive both.
///
/// The entity is in the field with `#[event_target]`, or else in the field `entity`, or in the only
/// field of a tuple struct. Options go in `#[entity_event(..)]` on the type:
///
/// | option | meaning |
/// |---|---|
/// | `propagate` | An observer can send the event on to the entity's parent, with `On::propagate`. |
/// | `propagate = &'static R` | Likewise, along the relationship `R`. |
/// | `auto_propagate` | It goes on unless an observer stops it. |
/// | `crate = path` | Where the runtime is, if not at `::pagemark`. |
#[proc_macro_derive(EntityEvent, attributes(entity_event, event_target))]
pub fn derive_entity_event(input: TokenStream) -> TokenStream {
    run(input, event::derive_entity_event)
}

/// Makes each value of a type the name of a set of systems.
///
/// The type must also be `Debug`, `Eq` and `Hash`.
///
/// `#[system_set(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(SystemSet, attributes(system_set))]
pub fn derive_system_set(input: TokenStream) -> TokenStream {
    run(input, marker::derive_system_set)
}

/// Makes each value of a type the name of a schedule.
///
/// The type must also be `Debug`, `Eq` and `Hash`.
///
/// `#[schedule_label(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(ScheduleLabel, attributes(schedule_label))]
pub fn derive_schedule_label(input: TokenStream) -> TokenStream {
    run(input, marker::derive_schedule_label)
}

/// Makes a struct of system parameters a system parameter.
///
/// Its lifetimes, if it has any, are `'w` for the world and `'s` for the system's state. References
/// in a query's data are `'static`, as in `Query<'w, 's, &'static Position>`.
///
/// `#[system_param(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(SystemParam, attributes(system_param))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    run(input, system_param::derive)
}

/// Makes a struct of query data query data, whose item has the same fields.
///
/// References in it are `'static`, as in `&'static Position`. For a struct `Foo`, a query yields a
/// `FooItem<'w, 's>`, which this declares. Options go in `#[query_data(..)]` on the type:
///
/// | option | meaning |
/// |---|---|
/// | `mutable` | Fields may write. It also declares `FooReadOnly` and `FooReadOnlyItem`, which `iter` and `get` yield. |
/// | `derive(Debug, ..)` | What the items derive. |
/// | `crate = path` | Where the runtime is, if not at `::pagemark`. |
#[proc_macro_derive(QueryData, attributes(query_data))]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    run_unscoped(input, query_data::derive)
}

/// Makes a struct of query filters a filter, which passes the entities that pass all its fields.
///
/// It can also filter an index, if its fields can.
///
/// `#[query_filter(crate = path)]` says where the runtime is, if not at `::pagemark`.
#[proc_macro_derive(QueryFilter, attributes(query_filter))]
pub fn derive_query_filter(input: TokenStream) -> TokenStream {
    run(input, query_filter::derive)
}

fn run(
    input: TokenStream,
    derive: fn(&DeriveInput, &mut Errors) -> proc_macro2::TokenStream,
) -> TokenStream {
    run_unscoped(input, |input, errors| emit::scoped(&derive(input, errors)))
}

/// For a derive that adds names to the user's module.
fn run_unscoped(
    input: TokenStream,
    derive: impl FnOnce(&DeriveInput, &mut Errors) -> proc_macro2::TokenStream,
) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let items = derive(&input, &mut errors);
    let mut output = errors.into_compile_errors();
    output.extend(items);
    output.into()
}
