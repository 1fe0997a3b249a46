//! Writes blocks of results into the README, the manual and the page of full results.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub const README: &str = "README.md";
pub const PERFORMANCE: &str = "docs/performance.md";
pub const RESULTS: &str = "benches/results/shootout.md";
pub const CHART: &str = "docs/shootout.svg";

/// Replaces what stands between `<!-- shootout:NAME -->` and `<!-- /shootout:NAME -->`.
fn replace_block(page: &str, name: &str, text: &str) -> Result<String> {
    let (open, close) = (
        format!("<!-- shootout:{name} -->"),
        format!("<!-- /shootout:{name} -->"),
    );
    let (before, rest) = page
        .split_once(&open)
        .with_context(|| format!("there is no {open}"))?;
    let (_, after) = rest
        .split_once(&close)
        .with_context(|| format!("no {close} follows {open}"))?;
    Ok(format!(
        "{before}{open}\n\n{}\n\n{close}{after}",
        text.trim()
    ))
}

/// Returns the page at `path` with one block replaced.
pub fn edited(path: &Path, name: &str, text: &str) -> Result<String> {
    let edit = || replace_block(&fs::read_to_string(path)?, name, text);
    edit().with_context(|| path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::replace_block;

    #[test]
    fn only_the_named_block_changes() {
        let other = "<!-- shootout:ab -->kept<!-- /shootout:ab -->";
        let page = format!("{other}\n<!-- shootout:a -->old<!-- /shootout:a -->\nend");
        let wanted = format!("{other}\n<!-- shootout:a -->\n\nnew\n\n<!-- /shootout:a -->\nend");
        assert_eq!(replace_block(&page, "a", "\nnew\n").unwrap(), wanted);
        assert_eq!(replace_block(&wanted, "a", "new").unwrap(), wanted);
    }

    #[test]
    fn broken_markers_are_refused() {
        for page in [
            "",
            "<!-- shootout:a -->",
            "<!-- /shootout:a --><!-- shootout:a -->",
        ] {
            assert!(replace_block(page, "a", "new").is_err(), "{page}");
        }
    }
}
