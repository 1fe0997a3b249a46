//! A crate that uses pagemark as a user's would, built with plain `--release`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// Each mode's name and attribute options.
const MODES: &[(&str, &str)] = &[
    ("none", r#"change = "none""#),
    ("default", r#"change = "default""#),
    ("indexed", r#"change = "indexed""#),
    ("smallest_page", r#"change = "indexed", page = 16"#),
    ("largest_page", r#"change = "indexed", page = 4096"#),
    ("history", "history"),
    ("indexed_history", r#"change = "indexed", history"#),
    ("fields", r#"history = "fields""#),
    (
        "indexed_fields",
        r#"change = "indexed", history = "fields""#,
    ),
];

/// Each shape's name, its declaration, and how to name it. History copies the whole value, and
/// its derive cannot ask whether a generic type is `Copy`.
const SHAPES: &[(&str, &str, &str)] = &[
    ("", "Position(pub [f32; 3])", "Position"),
    ("_36_bytes", "Basis(pub [f32; 8], pub u32)", "Basis"),
    ("_generic", "Pair<T>(pub T, pub T)", "Pair<u64>"),
];

const STORAGES: &[(&str, &str)] = &[("table", ""), ("sparse", r#", storage = "SparseSet""#)];

/// Functions that the check has to reject.
const PLANTED: &str = r#"
    unsafe extern "C" {
        safe fn elsewhere();
    }

    #[unsafe(no_mangle)]
    pub fn planted_branch(value: &mut Mut<default_table::Position>) {
        if value.0[0] > 0.0 {
            value.0[0] = 0.0;
        }
    }

    #[unsafe(no_mangle)]
    pub fn planted_call(value: &mut Mut<default_table::Position>) {
        elsewhere();
        value.0[0] = 0.0;
    }

    #[unsafe(no_mangle)]
    pub fn planted_tail_call(value: &mut Mut<default_table::Position>) {
        value.0[0] = 0.0;
        elsewhere();
    }
"#;

/// The name and the options of every mode in every storage.
fn variants() -> impl Iterator<Item = (String, String)> {
    MODES.iter().flat_map(|(mode, options)| {
        (STORAGES.iter())
            .map(move |(storage, more)| (format!("{mode}_{storage}"), format!("{options}{more}")))
    })
}

/// The symbols of the functions that do nothing but call `deref_mut`.
pub fn deref_mut_functions() -> impl Iterator<Item = String> {
    variants().flat_map(|(name, _)| {
        SHAPES
            .iter()
            .map(move |(shape, ..)| format!("{name}{shape}"))
    })
}

fn source() -> String {
    let modules = variants().map(|(name, options)| {
        let items = SHAPES.iter().map(|(shape, declaration, ty)| {
            format!(
                "#[derive(Component, Clone, Copy)]
                #[component({options})]
                pub struct {declaration};

                #[unsafe(no_mangle)]
                pub fn {name}{shape}<'a>(value: &'a mut Mut<{ty}>) -> &'a mut {ty} {{
                    std::ops::DerefMut::deref_mut(value)
                }}\n"
            )
        });
        let items: String = items.collect();
        format!("pub mod {name} {{ use super::*; {items} }}\n")
    });
    format!(
        "use pagemark::prelude::*;\n{}{PLANTED}",
        modules.collect::<String>()
    )
}

/// The crate's assembly.
pub fn listing() -> &'static str {
    static LISTING: LazyLock<String> = LazyLock::new(build);
    &LISTING
}

fn build() -> String {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("probe");
    let manifest = format!(
        r#"
        package = {{ name = "probe", edition = "2024" }}
        lib = {{ path = "lib.rs" }}
        dependencies = {{ pagemark = {{ path = {:?} }} }}
        workspace = {{}}
        "#,
        workspace.join("runtime"),
    );
    fs::create_dir_all(&root).unwrap();
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
    // Writing the source anew also makes cargo emit the assembly anew.
    fs::write(root.join("lib.rs"), source()).unwrap();
    // The workspace's versions are already downloaded.
    fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();

    let output = Command::new(env!("CARGO"))
        .current_dir(&root)
        .args(["rustc", "--release", "--offline", "--target-dir", "target"])
        .args(["--", "-C", "codegen-units=1", "--emit"])
        .arg(format!("asm={}", root.join("probe.s").display()))
        // A sanitizer or coverage run of the tests must not instrument the probe.
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env_remove("RUSTC_WRAPPER")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    fs::read_to_string(root.join("probe.s")).unwrap()
}
