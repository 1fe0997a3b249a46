//! `#[derive(Event)]` and `#[derive(EntityEvent)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parse;
use syn::{Attribute, Data, DeriveInput, Fields, Member, Type};

use crate::errors::Errors;
use crate::options::{Grammar, Rule};
use crate::root::Root;
use crate::{emit, placement};

#[derive(Default)]
struct Options {
    propagates: bool,
    by_itself: bool,
    along: Option<Type>,
    root: Root,
}

const GRAMMAR: Grammar<Options> = Grammar {
    attribute: "entity_event",
    options: &[
        Rule {
            name: "propagate",
            example: "propagate = &'static ChildOf",
            read: |options, arg| {
                options.propagates = true;
                if !arg.is_bare() {
                    options.along = Some(arg.value("a type without quotes", Type::parse)?);
                }
                Ok(())
            },
        },
        Rule {
            name: "auto_propagate",
            example: "auto_propagate",
            read: |options, arg| {
                (options.propagates, options.by_itself) = (true, true);
                arg.no_value()
            },
        },
        Root::rule(|options, arg| options.root.read(arg)),
    ],
};

pub(crate) fn derive_event(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let root = Root::only_option(input, "event", errors);
    let trigger = quote!(type Trigger<'__trigger> = #root::observer::GlobalTrigger;);
    implement(input, &quote!(#root::observer::Event), &trigger)
}

pub(crate) fn derive_entity_event(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let mut options = Options::default();
    GRAMMAR.read(&input.attrs, &mut options, errors);
    placement::only_on_the_type(input, GRAMMAR.attribute, errors);
    expand(input, &options, target(input, errors))
}

fn is_marker(attr: &Attribute) -> bool {
    attr.path().is_ident("event_target")
}

/// The field that holds the event's entity.
fn target(input: &DeriveInput, errors: &mut Errors) -> Option<Member> {
    for attr in input.attrs.iter().filter(|attr| is_marker(attr)) {
        errors.at(
            attr,
            "put `#[event_target]` on the field that holds the entity",
        );
    }
    let Data::Struct(data) = &input.data else {
        let message =
            "an `EntityEvent` must be a struct: put this in one, beside a field `entity: Entity`";
        errors.at(&input.ident, message);
        return None;
    };
    let mut marked = None;
    for (field, member) in data.fields.iter().zip(data.fields.members()) {
        for attr in field.attrs.iter().filter(|attr| is_marker(attr)) {
            if attr.meta.require_path_only().is_err() {
                errors.at(attr, "this takes no options: write just `#[event_target]`");
            }
            if marked.replace(member.clone()).is_some() {
                errors.at(
                    attr,
                    "an event has one target: remove all `#[event_target]` but one",
                );
            }
        }
    }
    let is_newtype = matches!(&data.fields, Fields::Unnamed(fields) if fields.unnamed.len() == 1);
    let is_implied =
        |member: &Member| is_newtype || matches!(member, Member::Named(name) if name == "entity");
    let found = marked.or_else(|| data.fields.members().find(is_implied));
    if found.is_none() {
        let message = "an `EntityEvent` needs a target: add a field `entity: Entity`, put `#[event_target]` on another, or derive `Event`";
        errors.at(&input.ident, message);
    }
    found
}

fn expand(input: &DeriveInput, options: &Options, target: Option<Member>) -> TokenStream {
    let Options {
        root, by_itself, ..
    } = options;
    let (get, set) = match target {
        Some(field) => (quote!(self.#field), quote!(self.#field = __entity;)),
        None => (quote!(#root::Entity::PLACEHOLDER), quote!()),
    };
    let trigger = if options.propagates {
        let parent = || quote!(&'static #root::hierarchy::ChildOf);
        let along = options.along.as_ref().map_or_else(parent, |ty| quote!(#ty));
        quote!(#root::observer::PropagateEntityTrigger<#by_itself, Self, #along>)
    } else {
        quote!(#root::observer::EntityTrigger)
    };
    let trigger = quote!(type Trigger<'__trigger> = #trigger;);
    let get = quote!(fn event_target(&self) -> #root::Entity { #get });
    let set = quote!(fn set_event_target(&mut self, __entity: #root::Entity) { #set });
    let mut impls = implement(input, &quote!(#root::observer::Event), &trigger);
    impls.extend(implement(
        input,
        &quote!(#root::observer::EntityEvent),
        &get,
    ));
    if options.propagates {
        impls.extend(implement(
            input,
            &quote!(#root::observer::SetEntityEventTarget),
            &set,
        ));
    }
    impls
}

fn implement(input: &DeriveInput, path: &TokenStream, items: &TokenStream) -> TokenStream {
    emit::trait_impl(input, path, emit::storable(input).as_slice(), items)
}
