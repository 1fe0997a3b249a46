//! `runtime/src` keeps to the two tables of `docs/architecture.md`: its layers, and its modules that
//! may use `unsafe`. The source is read as tokens, so macros and disabled features count too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const PAGE: &str = include_str!("../../docs/architecture.md");

/// The imports that point to a later layer, which the page names.
const EXCEPTIONS: &[&str] = &["component.rs uses World"];

/// The modules in the first column of each row of the table under `heading`.
fn table(heading: &str) -> Vec<Vec<&'static str>> {
    let (_, section) = PAGE.split_once(&format!("\n## {heading}\n")).unwrap();
    let lines = section.lines().take_while(|line| !line.starts_with("## "));
    lines
        .filter(|line| line.starts_with("| `"))
        .map(|row| row.split('|').nth(1).unwrap())
        .map(|cell| cell.split('`').skip(1).step_by(2).collect())
        .collect()
}

fn tokens(text: &str) -> Vec<TokenTree> {
    Vec::from_iter(text.parse::<TokenStream>().unwrap())
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

/// Every word in `tokens`, at any depth.
fn words(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<String> {
    let inside = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(inside).collect()
}

/// What follows `word::` at the start of `tokens`.
fn after<'a>(word: &str, tokens: &'a [TokenTree]) -> Option<&'a [TokenTree]> {
    let ([first, second, third], rest) = tokens.split_first_chunk()?;
    (is(first, word) && is(second, ":") && is(third, ":")).then_some(rest)
}

/// Adds the items of the crate's root that are named in a module `depth` levels below it.
/// Unit tests may use any layer.
fn find_imports(mut tokens: &[TokenTree], depth: usize, found: &mut BTreeSet<String>) {
    while !tokens.is_empty() {
        let through_parents = (0..depth).try_fold(tokens, |rest, _| after("super", rest));
        if let Some(path) = after("crate", tokens).or(through_parents) {
            match &path[0] {
                TokenTree::Group(list) => {
                    let list = Vec::from_iter(list.stream());
                    let paths = list.split(|token| is(token, ","));
                    found.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
                }
                name => _ = found.insert(name.to_string()),
            }
        }
        tokens = match tokens {
            [keyword, name, TokenTree::Group(body), rest @ ..]
                if is(keyword, "mod") && body.delimiter() == Delimiter::Brace =>
            {
                if !is(name, "tests") {
                    find_imports(&Vec::from_iter(body.stream()), depth + 1, found);
                }
                rest
            }
            [TokenTree::Group(group), rest @ ..] => {
                find_imports(&Vec::from_iter(group.stream()), depth, found);
                rest
            }
            _ => &tokens[1..],
        };
    }
}

/// A file of `runtime/src`, other than `lib.rs`.
struct Source {
    path: PathBuf,
    /// The child of the crate's root that it belongs to.
    module: String,
    tokens: Vec<TokenTree>,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src");
    let (mut folders, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let file = entry.unwrap().path();
            let path = file.strip_prefix(&root).unwrap().to_owned();
            if file.is_dir() {
                folders.push(file);
            } else if path.extension() == Some("rs".as_ref()) && path != Path::new("lib.rs") {
                let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
                sources.push(Source {
                    module: module.to_str().unwrap().to_owned(),
                    tokens: tokens(&fs::read_to_string(file).unwrap()),
                    path,
                });
            }
        }
    }
    sources
}

fn root() -> Vec<TokenTree> {
    tokens(include_str!("../../runtime/src/lib.rs"))
}

/// The module or crate from which the root takes each name that it exports.
fn origins() -> BTreeMap<String, String> {
    let mut origins = BTreeMap::new();
    for item in root().split(|token| is(token, ";")) {
        if let Some(start) = item.iter().position(|token| is(token, "use")) {
            let names = words(item[start + 1..].iter().cloned());
            origins.extend((names[1..].iter()).map(|name| (name.clone(), names[0].clone())));
        }
    }
    origins
}

#[test]
fn imports_point_to_earlier_layers() {
    let (layers, sources, origins) = (table("Layers"), sources(), origins());
    assert_eq!(
        BTreeSet::from_iter(layers.concat()),
        BTreeSet::from_iter(sources.iter().map(|source| &*source.module)),
        "the table of layers must list every module"
    );
    let layer = |module: &str| layers.iter().position(|row| row.contains(&module));

    let mut upward = Vec::new();
    for source in &sources {
        let mut names = BTreeSet::new();
        find_imports(&source.tokens, source.path.iter().count(), &mut names);
        for name in names {
            let origin = origins.get(&name).unwrap_or(&name);
            // A name of no layer, such as `prelude` or `*`, could stand for any of them.
            let is_lower = layer(origin).is_some_and(|row| Some(row) <= layer(&source.module));
            if !is_lower && origin != "pagemark_macros" {
                let path = source.path.to_str().unwrap().replace('\\', "/");
                upward.push(format!("{path} uses {name}"));
            }
        }
    }
    upward.sort();
    assert_eq!(upward, EXCEPTIONS);
}

#[test]
fn unsafe_is_in_exactly_the_modules_that_are_named() {
    let uses_unsafe = |tokens: &[TokenTree]| {
        (words(tokens.iter().cloned()).iter()).any(|word| word == "unsafe" || word == "unsafe_code")
    };
    assert!(!uses_unsafe(&root()));
    let sources = sources();
    let users = sources.iter().filter(|source| uses_unsafe(&source.tokens));
    assert_eq!(
        BTreeSet::from_iter(users.map(|source| &*source.module)),
        BTreeSet::from_iter(table("Unsafe code").concat()),
    );
}

#[test]
fn every_way_to_write_an_import_is_found() {
    let source = tokens(
        "use crate::{a::{x, y}, B,};
        use super::{sibling, x::y};
        use super::super::c;
        pub(crate) fn f() { crate::d::x(); }
        macro_rules! m { () => { $crate::e::x } }
        mod inner { use super::super::sibling; use super::super::super::*; }
        mod tests { use crate::x; }",
    );
    let mut found = BTreeSet::new();
    find_imports(&source, 2, &mut found);
    assert_eq!(Vec::from_iter(found), ["*", "B", "a", "c", "d", "e"]);
}
