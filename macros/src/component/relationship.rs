//! `#[relationship(..)]` and `#[relationship_target(..)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parse;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Field, Fields, Member, Meta, Type, Visibility};

use super::expand::bounds;
use super::model::{Change, Component};
use crate::emit;
use crate::errors::Errors;
use crate::options::{Grammar, Rule};
use crate::placement;

/// One side of a relationship.
pub(crate) struct Side<'a> {
    pub(super) is_target: bool,
    other_side: Type,
    /// `linked_spawn` on a target, and `allow_self_referential` on a source.
    flag: bool,
    fields: &'a Fields,
    /// The field with the entity or the list.
    link: (&'a Field, Member),
}

impl Side<'_> {
    /// Whether the field with the link has `#[entities]`.
    pub(super) fn has_marked_link(&self) -> bool {
        find(&self.link.0.attrs, "entities").is_some()
    }
}

#[derive(Default)]
struct Arguments {
    other_side: Option<Type>,
    flag: bool,
}

const fn other_side(name: &'static str, example: &'static str) -> Rule<Arguments> {
    Rule {
        name,
        example,
        read: |it, arg| {
            let ty = arg.value("a type without quotes", Type::parse)?;
            it.other_side = Some(ty);
            Ok(())
        },
    }
}

const fn flag(name: &'static str) -> Rule<Arguments> {
    Rule {
        name,
        example: name,
        read: |it, arg| arg.no_value().map(|()| it.flag = true),
    }
}

const SOURCE: Grammar<Arguments> = Grammar {
    attribute: "relationship",
    options: &[
        other_side("relationship_target", "relationship_target = Children"),
        flag("allow_self_referential"),
    ],
};

const TARGET: Grammar<Arguments> = Grammar {
    attribute: "relationship_target",
    options: &[
        other_side("relationship", "relationship = ChildOf"),
        flag("linked_spawn"),
    ],
};

fn find<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().is_ident(name))
}

pub(super) fn parse<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Side<'a>> {
    placement::only_on_the_type(input, TARGET.attribute, errors);
    let (attribute, is_target) = match [SOURCE, TARGET].map(|it| find(&input.attrs, it.attribute)) {
        [Some(source), None] => (source, false),
        [None, Some(target)] => (target, true),
        [Some(_), Some(target)] => {
            let message = "a type is one side of a relationship: put this on a second struct";
            errors.at(target, message);
            return None;
        }
        [None, None] => {
            placement::only_on_the_type(input, SOURCE.attribute, errors);
            return None;
        }
    };
    let grammar = if is_target { TARGET } else { SOURCE };
    let (mut arguments, before) = (Arguments::default(), errors.count());
    grammar.read(&input.attrs, &mut arguments, errors);
    if arguments.other_side.is_none() && errors.count() == before {
        let example = grammar.options[0].example;
        let message = format!("name the other side of the relationship, as in `{example}`");
        errors.at(attribute, message);
    }
    let fields = match &input.data {
        Data::Struct(data) if !data.fields.is_empty() => &data.fields,
        _ => {
            let field = ["Entity", "Vec<Entity>"][usize::from(is_target)];
            let message = format!(
                "this needs a struct with a field: write `struct {}({field});`",
                input.ident
            );
            errors.at(attribute, message);
            return None;
        }
    };
    Some(Side {
        is_target,
        link: link_field(fields, errors)?,
        other_side: arguments.other_side?,
        flag: arguments.flag,
        fields,
    })
}

fn link_field<'a>(fields: &'a Fields, errors: &mut Errors) -> Option<(&'a Field, Member)> {
    let mut marked = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let mark = find(&field.attrs, SOURCE.attribute);
        if let Some(mark) = mark.filter(|mark| !matches!(mark.meta, Meta::Path(_))) {
            errors.at(mark, "on a field, write just `#[relationship]`");
        }
        marked.extend((mark.is_some() || fields.len() == 1).then_some((field, member)));
    }
    if marked.len() != 1 {
        let message = "put `#[relationship]` on the one field that holds the link, and on no other";
        errors.at(fields, message);
    }
    marked.into_iter().next()
}

pub(super) fn validate(component: &Component, errors: &mut Errors) {
    let (Some(side), options) = (&component.side, &component.options) else {
        return;
    };
    if let Some(change) = &options.change
        && let Some(Change::None) = change.value
    {
        let message = r#"a relationship is always tracked: remove `change = "none"`"#;
        errors.at(&change.name, message);
    }
    if side.is_target && options.immutable {
        let message = "the list of a relationship changes with its sources: remove `immutable`";
        errors.at(&component.input.ident, message);
    }
    if side.is_target && !matches!(side.link.0.vis, Visibility::Inherited) {
        let message =
            "only the relationship may add to this list or remove from it: make it private";
        errors.at(&side.link.0.vis, message);
    }
}

/// Implements `Relationship` or `RelationshipTarget`.
pub(super) fn expand(component: &Component, side: &Side) -> TokenStream {
    let (input, root) = (component.input, &component.options.root);
    let (other_side, flag, (field, member)) = (&side.other_side, side.flag, &side.link);
    let others = (side.fields.iter().zip(side.fields.members())).filter(|(_, it)| it != member);
    let defaults = others.map(|(field, member)| {
        let default = quote_spanned!(field.ty.span()=> ::core::default::Default::default());
        quote!(#member: #default,)
    });
    let made = quote!(Self { #member: __link, #(#defaults)* });
    let (ty, entity) = (&field.ty, quote!(#root::Entity));
    let (name, items) = if side.is_target {
        let items = quote! {
            const LINKED_SPAWN: ::core::primitive::bool = #flag;
            type Relationship = #other_side;
            type Collection = #ty;
            #[inline]
            fn collection(&self) -> &#ty { &self.#member }
            #[inline]
            fn collection_mut_risky(&mut self) -> &mut #ty { &mut self.#member }
            #[inline]
            fn from_collection_risky(__link: #ty) -> Self { #made }
        };
        (quote!(RelationshipTarget), items)
    } else {
        let items = quote! {
            const ALLOW_SELF_REFERENTIAL: ::core::primitive::bool = #flag;
            type RelationshipTarget = #other_side;
            #[inline]
            fn get(&self) -> #entity { self.#member }
            #[inline]
            fn from(__link: #entity) -> Self { #made }
            #[inline]
            fn set_risky(&mut self, __link: #entity) { self.#member = __link; }
        };
        (quote!(Relationship), items)
    };
    // A generic side usually has a `PhantomData`, which has nothing to save.
    let is_marker = |field: &Field| matches!(&field.ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|it| it.ident == "PhantomData"));
    let (contents, saved, loaded) = match side.fields.iter().filter(|it| !is_marker(it)).count() {
        1 => (ty.to_token_stream(), quote!(&self.#member), made),
        _ => (quote!(Self), quote!(self), quote!(__link)),
    };
    let saving = quote! {
        type Contents = #contents;
        #[inline]
        fn side_contents(&self) -> &#contents { #saved }
        #[inline]
        fn from_side_contents(__link: #contents) -> Self { #loaded }
    };
    let implement = |path, items| emit::trait_impl(input, &path, &bounds(component), &items);
    let mut impls = implement(quote!(#root::relationship::#name), items);
    impls.extend(implement(
        quote!(#root::__private::RelationshipSide),
        saving,
    ));
    impls
}
