//! The command line.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use argh::FromArgs;
use pagemark_harness::Report;
use pagemark_workloads::names::BEVY;

use crate::blocks::{BLOCKS, BUILD, Block, TRACKING};
use crate::pages::{self, CHART, RESULTS};
use crate::rows::{self, Row};
use crate::score::{Score, measure_here};
use crate::{Field, build_time, chart};

/// Measures pagemark beside its peers, and prints the tables.
#[derive(FromArgs)]
struct Options {
    /// measure only the rows whose titles contain one of these; `build` is the build time
    #[argh(positional)]
    words: Vec<String>,
    /// enter only this contender; repeat it for more
    #[argh(option)]
    only: Vec<String>,
    /// also time the clean builds, which takes minutes
    #[argh(switch)]
    build_time: bool,
    /// rewrite the blocks that were measured in full, in this checkout's pages
    #[argh(option)]
    write: Option<PathBuf>,
    /// print the titles of the rows, and measure nothing
    #[argh(switch)]
    list: bool,
    /// measure the row of this title in this process
    #[argh(option, hidden_help)]
    here: Option<String>,
}

impl Options {
    fn wants(&self, title: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| title.contains(word))
    }

    fn wants_build(&self) -> bool {
        self.build_time || self.words.iter().any(|word| word == BUILD)
    }

    /// Whether the run measures every row of the block.
    fn fills(&self, block: &Block, rows: &[Row]) -> bool {
        rows.iter()
            .all(|row| !(block.shows)(row) || self.wants(&row.title()))
    }

    /// Leaves out the contenders that `--only` does not name.
    fn narrow(&self, rows: &mut Vec<Row>) -> Result<()> {
        for name in &self.only {
            let mut entries = rows.iter().flat_map(|row| &row.entries);
            ensure!(
                entries.any(|entry| entry.name == name),
                "no contender is called {name:?}"
            );
        }
        if !self.only.is_empty() {
            for row in rows.iter_mut() {
                row.entries
                    .retain(|entry| self.only.iter().any(|name| name == entry.name));
            }
            rows.retain(|row| !row.entries.is_empty());
        }
        Ok(())
    }
}

/// Does what the program's arguments ask. A missed target is a result, not an error.
///
/// # Errors
///
/// If contenders did different work, a word matches nothing, or a page lacks its markers.
pub fn run(field: &Field) -> Result<()> {
    let options: Options = argh::from_env();
    let mut rows = rows::all(field);
    options.narrow(&mut rows)?;
    if let Some(title) = &options.here {
        rows.iter()
            .filter(|row| row.title() == *title)
            .for_each(measure_here);
        return Ok(());
    }

    let figures = field.figures.iter().map(|figure| figure.name.to_owned());
    let titles: Vec<_> = rows.iter().map(Row::title).chain(figures).collect();
    for word in options.words.iter().filter(|word| *word != BUILD) {
        ensure!(
            titles.iter().any(|title| title.contains(word)),
            "no title contains {word:?}; see --list"
        );
    }
    if options.list {
        titles
            .iter()
            .filter(|title| options.wants(title))
            .for_each(|title| println!("{title}"));
        return Ok(());
    }

    let written = blocks_to_write(&options, field, &rows)?;
    let wanted = rows.iter().filter(|row| options.wants(&row.title()));
    let scores = wanted.map(Score::measure).collect::<Result<Vec<_>>>()?;
    let mut texts: Vec<_> = BLOCKS
        .iter()
        .map(|block| (block.name, (block.render)(&scores)))
        .collect();
    let mut figures = Report::default();
    for figure in field
        .figures
        .iter()
        .filter(|figure| options.wants(figure.name))
    {
        figures.figure(figure.name, figure.limit, figure.measure);
    }
    texts.push((TRACKING, figures.to_string()));
    // The chart and the headline repeat other tables.
    for (_, text) in texts.iter().filter(|(_, text)| !text.starts_with("![")) {
        print!("{text}");
    }
    if options.wants_build() {
        let text = build_time::measure()?;
        print!("{text}");
        texts.push((BUILD, text));
    }

    for (name, text) in &texts {
        if let Some((path, _)) = written.iter().find(|(_, block)| block == name) {
            fs::write(path, pages::edited(path, name, text)?)?;
            eprintln!("wrote {name} in {}", path.display());
        }
    }
    if let Some(root) = &options.write
        && written.iter().any(|(_, block)| *block == "chart")
    {
        fs::write(root.join(CHART), chart::svg(&scores)?)?;
    }
    Ok(())
}

/// Lists the pages and their blocks. It checks the markers, so that a long run does not end in vain.
fn blocks_to_write(
    options: &Options,
    field: &Field,
    rows: &[Row],
) -> Result<Vec<(PathBuf, &'static str)>> {
    let Some(root) = &options.write else {
        return Ok(Vec::new());
    };
    let has_peers = field.engines.iter().any(|engine| engine.name == BEVY);
    ensure!(
        has_peers && options.only.is_empty(),
        "--write needs every contender"
    );

    let filled = BLOCKS.iter().filter(|block| options.fills(block, rows));
    let mut blocks: Vec<_> = filled
        .map(|block| (root.join(block.page), block.name))
        .collect();
    if field
        .figures
        .iter()
        .all(|figure| options.wants(figure.name))
    {
        blocks.push((root.join(RESULTS), TRACKING));
    }
    if options.wants_build() {
        blocks.push((root.join(RESULTS), BUILD));
    }
    ensure!(
        !blocks.is_empty(),
        "these rows fill no block, so --write would write nothing"
    );
    for (path, name) in &blocks {
        pages::edited(path, name, "")?;
    }
    Ok(blocks)
}
