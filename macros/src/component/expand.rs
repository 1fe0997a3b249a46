//! Writes the `Component` impl.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Change, Component, History, Mapping, Options, Reclaim};
use super::{fields, hooks, index, relationship, required};
use crate::{emit, map_entities};

pub(crate) fn expand(component: &Component) -> TokenStream {
    let Component { input, options, .. } = component;
    let root = &options.root;
    let tracking = tracking(component);
    let sparse = options
        .is_sparse()
        .then(|| quote! { const SPARSE: ::core::primitive::bool = true; });
    let transient = (options.transient.as_ref())
        .map(|_| quote! { const IS_TRANSIENT: ::core::primitive::bool = true; });
    let unsaved =
        (options.unsaved).then(|| quote! { const IS_NEVER_SAVED: ::core::primitive::bool = true; });
    let reclaim = reclaim(options);
    let (immutable, hooks) = (immutable(options), hooks::expand(component));
    let (required, cloning) = (required::expand(options), cloning(component));
    let keep_list = keeps_list(component).then(|| {
        quote! {
            const KEEP_LIST: ::core::option::Option<fn(&mut #root::Mut<'_, Self>)> =
                ::core::option::Option::Some(#root::__private::keep_list);
        }
    });
    let link_target = (component.side.as_ref().filter(|side| !side.is_target)).map(|_| {
        quote! {
            const LINK_TARGET: ::core::option::Option<fn(&Self) -> #root::Entity> =
                ::core::option::Option::Some(<Self as #root::relationship::Relationship>::get);
        }
    });
    let mut impls = emit::trait_impl(
        input,
        &quote!(#root::Component),
        &bounds(component),
        &quote! {
            type Tracking = #tracking;
            #sparse
            #transient
            #unsaved
            #reclaim
            #immutable
            #hooks
            #required
            #cloning
            #keep_list
            #link_target
        },
    );
    if options.transient.is_some() {
        let marker = quote!(#root::__private::Transient);
        impls.extend(emit::trait_impl(input, &marker, &[], &TokenStream::new()));
    }
    if options.history() == Some(History::Fields) && !component.is_packed() {
        impls.extend(fields::expand(component));
    }
    if !component.indexes.is_empty() {
        impls.extend(index::expand(component));
    }
    impls.extend((component.side.as_ref()).map(|side| relationship::expand(component, side)));
    impls
}

/// Whether the type is the target of a relationship, and no `history` keeps its whole values.
fn keeps_list(Component { options, side, .. }: &Component) -> bool {
    options.history.is_none() && side.as_ref().is_some_and(|side| side.is_target)
}

/// The bounds under which a generic type is a component.
pub(crate) fn bounds(Component { input, options, .. }: &Component) -> Vec<TokenStream> {
    let Some(storable) = emit::storable(input) else {
        return Vec::new();
    };
    let cloned = options
        .history
        .is_some()
        .then(|| quote!(Self: ::core::clone::Clone));
    [storable].into_iter().chain(cloned).collect()
}

fn tracking(component: &Component) -> TokenStream {
    let Component {
        input,
        options,
        indexes,
        side,
    } = component;
    let root = &options.root;
    let stamps = match component.change() {
        Some(Change::None) if options.history.is_none() && side.is_none() => {
            quote!(#root::__private::Untracked)
        }
        // Any use of a tracked type compiles, so a refused mode causes no further errors.
        Some(Change::None | Change::Default) | None => quote!(#root::__private::RowTracked),
        Some(Change::Indexed) => {
            let rows = options.rows_per_page();
            let keyed = !indexes.is_empty();
            quote!(#root::__private::PageTracked<#rows, #keyed>)
        }
    };
    if keeps_list(component) {
        return quote!(#root::__private::KeptList<#stamps>);
    }
    let Some(history) = options.history() else {
        return stamps;
    };
    let by_field = history == History::Fields;
    // A constant in a type cannot depend on generic parameters. The runtime then goes by whether
    // the type has a destructor.
    let name = &input.ident;
    let is_copy = if input.generics.params.is_empty() {
        quote!({
            #[allow(unused_imports)]
            use #root::__private::NotCopy as _;
            #root::__private::CopyProbe::<#name>::IS_COPY
        })
    } else {
        quote!(true)
    };
    quote!(#root::__private::Kept<#stamps, #by_field, #is_copy>)
}

fn immutable(options: &Options) -> Option<TokenStream> {
    (options.immutable).then(|| quote! { const IS_IMMUTABLE: ::core::primitive::bool = true; })
}

fn cloning(
    Component {
        input,
        options,
        side,
        ..
    }: &Component,
) -> TokenStream {
    let root = &options.root;
    let mut body = match &options.map_entities {
        None => map_entities::body(input, root, &quote!(&mut *__this)),
        Some(Mapping::OwnImpl) => {
            Some(quote!(<Self as #root::entity::MapEntities>::map_entities(__this, __mapper);))
        }
        Some(Mapping::With(path)) => Some(quote!(#path(__this, __mapper);)),
    };
    if options.map_entities.is_none()
        && (side.as_ref()).is_some_and(|side| !side.is_target && !side.has_marked_link())
    {
        body = Some(quote!(#body #root::__private::map_target(__this, __mapper);));
    }
    let map = body.map(|body| {
        quote! {
            fn map_entities<__Mapper: #root::entity::EntityMapper>(__this: &mut Self, __mapper: &mut __Mapper) { #body }
        }
    });
    // A list is never copied: the clones of its sources make a new one.
    if side.as_ref().is_some_and(|side| side.is_target) {
        let list = quote!(fn(&Self, &mut ::std::vec::Vec<#root::Entity>));
        let sort = quote!(fn(&mut dyn ::core::any::Any, #root::Entity, &[#root::Entity]));
        return quote! {
            const LINKED_SOURCES: ::core::option::Option<(::core::any::TypeId, #list, #sort)> =
                #root::__private::linked_sources::<Self>();
            #map
        };
    }
    quote! {
        const CLONE_FN: ::core::option::Option<fn(&Self) -> Self> = {
            // Naming the trait keeps it from being an unused import, which a user may have forbidden.
            use #root::__private::NotClone;
            let _ = <#root::__private::CloneProbe<Self> as NotClone<Self>>::CLONE;
            #root::__private::CloneProbe::<Self>::CLONE
        };
        #map
    }
}

fn reclaim(options: &Options) -> Option<TokenStream> {
    let root = &options.root;
    let variant = match options.reclaim.as_ref()?.value.as_ref()? {
        Reclaim::Drop => quote!(Drop),
        Reclaim::With(path) => quote_spanned!(path.span()=> With(#path)),
    };
    Some(
        quote! { const RECLAIM: #root::__private::Reclaim<Self> = #root::__private::Reclaim::#variant; },
    )
}
