//! `on_add` and the other hooks.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{Expr, Result};

use super::model::{Component, Options};
use crate::options::{Argument, expression};

pub(crate) struct Hook {
    /// The variant of the runtime's `Phase`.
    phase: &'static str,
    /// An expression that can be called.
    function: TokenStream,
}

pub(super) fn read(options: &mut Options, argument: &Argument, phase: &'static str) -> Result<()> {
    let name = &argument.name;
    let function = if argument.is_bare() {
        quote_spanned!(name.span()=> Self::#name)
    } else {
        let message = format!(
            "write `{name} = path` with the unquoted path of a `fn(DeferredWorld, HookContext)`, \
             a call that returns one, or `{name}` alone for `Self::{name}`"
        );
        argument.value_or(&message, function)?
    };
    options.hooks.push(Hook { phase, function });
    Ok(())
}

fn function(input: ParseStream) -> Result<TokenStream> {
    let tokens = expression(input)?;
    match syn::parse2(tokens.clone()) {
        Ok(Expr::Lit(_)) => Err(input.error("a literal cannot be called")),
        _ => Ok(tokens),
    }
}

pub(super) fn expand(Component { options, side, .. }: &Component) -> Option<TokenStream> {
    let root = &options.root;
    let [world, entity] = ["__world", "__entity"].map(|name| Ident::new(name, Span::mixed_site()));
    let hooks = options.hooks.iter().map(|Hook { phase, function }| {
        let phase = Ident::new(phase, Span::call_site()).into_token_stream();
        quote! {
            .user(#root::__private::Phase::#phase, |#world, #entity| {
                #root::__private::run_hook(#world, #entity, #function);
            })
        }
    });
    let of_user = quote!(#root::__private::Hooks::NONE #(#hooks)*);
    let all = match side {
        Some(side) if side.is_target => quote!(#root::__private::target_hooks::<Self>(#of_user)),
        Some(_) => quote!(#root::__private::source_hooks::<Self>(#of_user)),
        None if options.hooks.is_empty() => return None,
        None => of_user,
    };
    Some(quote!(const LIFECYCLE_HOOKS: #root::__private::Hooks = #all;))
}
