//! `runtime/src` keeps to three tables of `docs/architecture.md`: its layers, its modules that may
//! use `unsafe`, and its files that know whether the inspector is built. The source is read as
//! tokens, so macros and disabled features count too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

const PAGE: &str = include_str!("../../docs/architecture.md");

/// The names in the first column of each row of the table under `heading`.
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
    /// From `runtime/src`, with forward slashes.
    path: String,
    tokens: Vec<TokenTree>,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let (path, tokens) = (path.replace('\\', "/"), tokens(text));
        Self { path, tokens }
    }

    /// The child of the crate's root that it belongs to.
    fn module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    /// How many levels its module is below the crate's root.
    fn depth(&self) -> usize {
        self.path.trim_end_matches("/mod.rs").split('/').count()
    }

    fn is_unit_tests(&self) -> bool {
        self.path.ends_with("/tests.rs")
    }
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src");
    let (mut folders, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let file = entry.unwrap().path();
            let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
            if file.is_dir() {
                folders.push(file);
            } else if path.ends_with(".rs") && path != "lib.rs" {
                sources.push(Source::new(path, &fs::read_to_string(&file).unwrap()));
            }
        }
    }
    sources
}

/// The row of `module` in the table of layers.
fn layer(module: &str) -> Option<usize> {
    table("Layers").iter().position(|row| row.contains(&module))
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
        BTreeSet::from_iter(sources.iter().map(|source| source.module())),
        "the table of layers must list every module"
    );

    let mut upward = Vec::new();
    // The last layer only gathers names, and may take them from anywhere.
    let is_checked = |source: &&Source| !source.is_unit_tests() && source.module() != "public";
    for source in sources.iter().filter(is_checked) {
        let mut names = BTreeSet::new();
        find_imports(&source.tokens, source.depth(), &mut names);
        for name in names {
            let origin = origins.get(&name).unwrap_or(&name);
            // A name of no layer, such as `prelude` or `*`, could stand for any of them.
            let is_lower = layer(origin).is_some_and(|row| Some(row) <= layer(source.module()));
            if !is_lower && origin != "pagemark_macros" {
                upward.push(format!("{} uses {name}", source.path));
            }
        }
    }
    upward.sort();
    assert!(upward.is_empty(), "{upward:#?}");
}

/// The functions that one file defines and calls, outside its unit tests.
#[derive(Default)]
struct Functions {
    /// Defined in an `impl World`.
    of_world: BTreeSet<String>,
    /// Defined anywhere else.
    of_others: BTreeSet<String>,
    /// Called on `world`, through `World::`, or on `self` or through `Self::` where that is a world.
    called_on_world: BTreeSet<String>,
    /// Called on a receiver whose type the tokens do not show.
    called_on_unknown: BTreeSet<String>,
}

/// The innermost `impl` block around some tokens.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    World,
    TraitForWorld,
    Other,
}

impl Block {
    /// `header` is what stands between `impl` and the braces.
    fn of(header: &[TokenTree]) -> Self {
        let header = header.split(|token| is(token, "where")).next().unwrap();
        if !header.last().is_some_and(|token| is(token, "World")) {
            Self::Other
        } else if header.iter().any(|token| is(token, "for")) {
            Self::TraitForWorld
        } else {
            Self::World
        }
    }
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

impl Functions {
    fn of(source: &Source) -> Self {
        let mut functions = Self::default();
        functions.scan(&source.tokens, Block::Other);
        functions
    }

    fn scan(&mut self, tokens: &[TokenTree], block: Block) {
        let is_world = |token: &TokenTree, plain: &str, own: &str| {
            is(token, plain) || (block != Block::Other && is(token, own))
        };
        for (index, token) in tokens.iter().enumerate() {
            let before = &tokens[..index];
            if let TokenTree::Group(group) = token {
                let ends_item = |it: &TokenTree| is(it, ";") || is_group(it, Delimiter::Brace);
                let header = before.rsplit(ends_item).next().unwrap();
                // In a function's header, `impl` is the type of an argument or of the result.
                let keyword = (header.iter()).position(|it| is(it, "impl") || is(it, "fn"));
                let inner = match keyword {
                    Some(start) if is(&header[start], "impl") => Block::of(&header[start + 1..]),
                    _ => block,
                };
                if !matches!(header, [.., a, b] if is(a, "mod") && is(b, "tests")) {
                    self.scan(&Vec::from_iter(group.stream()), inner);
                }
                continue;
            }
            let TokenTree::Ident(name) = token else {
                continue;
            };
            let is_called = match &tokens[index + 1..] {
                [a, b, ..] if is(a, ":") && is(b, ":") => true,
                [next, ..] => is_group(next, Delimiter::Parenthesis),
                [] => false,
            };
            let names = match before {
                [.., keyword] if is(keyword, "fn") && block == Block::World => &mut self.of_world,
                [.., keyword] if is(keyword, "fn") => &mut self.of_others,
                [.., ty, a, b] if is_world(ty, "World", "Self") && is(a, ":") && is(b, ":") => {
                    &mut self.called_on_world
                }
                [.., receiver, dot] if is_called && is(dot, ".") && !is(receiver, ".") => {
                    if is_world(receiver, "world", "self") {
                        &mut self.called_on_world
                    } else {
                        &mut self.called_on_unknown
                    }
                }
                _ => continue,
            };
            names.insert(name.to_string());
        }
    }
}

/// The calls of methods of `World` that a later layer than the caller's defines. These need no import.
fn upward_calls(sources: &[Source]) -> Vec<String> {
    let sources = sources.iter().filter(|source| !source.is_unit_tests());
    let files = Vec::from_iter(sources.map(|source| (source, Functions::of(source))));
    let (mut definers, mut namesakes) = (BTreeMap::new(), BTreeSet::new());
    for (source, functions) in &files {
        definers.extend((functions.of_world.iter()).map(|name| (name, source.module())));
        namesakes.extend(&functions.of_others);
    }

    let mut upward = BTreeSet::new();
    for (source, functions) in &files {
        let unambiguous = (functions.called_on_unknown.iter()).filter(|it| !namesakes.contains(it));
        for name in functions.called_on_world.iter().chain(unambiguous) {
            if let Some(definer) = definers.get(name)
                && layer(definer) > layer(source.module())
            {
                upward.insert(format!("{} calls {name} of {definer}", source.path));
            }
        }
    }
    Vec::from_iter(upward)
}

#[test]
fn methods_of_the_world_are_called_from_their_own_layer_or_a_later_one() {
    let upward = upward_calls(&sources());
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn a_call_from_the_world_into_the_real_messages_is_found() {
    let mut sources = sources();
    let text = "impl World { fn end(&mut self) { self.write_message(End); } }";
    sources.push(Source::new("world/end.rs", text));
    let expected = "world/end.rs calls write_message of system".to_owned();
    assert!(upward_calls(&sources).contains(&expected));
}

#[test]
fn every_way_to_call_a_method_of_the_world_is_found() {
    let calls_in = |text: &str| {
        let later = "impl World { pub fn shared(&self) -> impl Sized {} fn unique(&self) {} }
            impl Other { fn shared(&self) {} }";
        let files = [("turns/mod.rs", later), ("query/mod.rs", text)];
        upward_calls(&files.map(|(path, text)| Source::new(path, text)))
    };
    for (text, name) in [
        ("fn f(world: &World) { world.shared(); }", "shared"),
        (
            "impl A { fn f(&self) { self.world.shared::<T>(); } }",
            "shared",
        ),
        (
            "impl World { fn f(&self) -> impl Sized { self.shared() } }",
            "shared",
        ),
        (
            "impl Drop for crate::World { fn drop(&mut self) { self.shared(); } }",
            "shared",
        ),
        ("impl World { fn f() { run(Self::shared); } }", "shared"),
        ("const F: fn(&World) = World::shared;", "shared"),
        (
            "macro_rules! m { ($w:expr) => { $w.get().unique() } }",
            "unique",
        ),
    ] {
        let expected = format!("query/mod.rs calls {name} of turns");
        assert_eq!(calls_in(text), [expected], "{text}");
    }
    for text in [
        "fn f(other: &Other) { other.shared(); }",
        "fn f(a: A) { a.unique; 0..unique(); }",
        "impl World { fn f() { impl A { fn g(&self) { self.shared(); } } } }",
        "mod tests { fn f(world: &World) { world.unique(); } }",
    ] {
        assert_eq!(calls_in(text), [""; 0], "{text}");
    }
}

fn names_the_inspect_feature(tokens: &[TokenTree]) -> bool {
    let in_group = |token: &TokenTree| match token {
        TokenTree::Group(group) => names_the_inspect_feature(&Vec::from_iter(group.stream())),
        _ => false,
    };
    let is_named = |[a, b, c]: &[TokenTree; 3]| {
        is(a, "feature") && is(b, "=") && c.to_string() == r#""inspect""#
    };
    tokens.array_windows().any(is_named) || tokens.iter().any(in_group)
}

#[test]
fn the_inspect_feature_is_in_exactly_the_files_that_are_named() {
    let mut sources = sources();
    let (path, tokens) = ("lib.rs".to_owned(), root());
    sources.push(Source { path, tokens });
    sources.retain(|it| it.module() != "inspect" && names_the_inspect_feature(&it.tokens));
    assert_eq!(
        BTreeSet::from_iter(sources.iter().map(|source| &*source.path)),
        BTreeSet::from_iter(table("The inspector").concat()),
    );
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
        BTreeSet::from_iter(users.map(|source| source.module())),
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
