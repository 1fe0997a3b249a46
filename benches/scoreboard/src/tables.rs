//! The results as Markdown.

use pagemark_harness::Measured;
use pagemark_harness::markdown::{three_digits, time, write_table};
use pagemark_workloads::names::*;

use crate::rows::{FASTEST_PEER, PEERS, Row, Scale, Section};
use crate::score::Score;

pub fn table(header: &[&str], rows: &[Vec<String>]) -> String {
    let mut text = String::new();
    write_table(&mut text, header, rows).expect("a string takes any write");
    text
}

fn within<'s, 'r>(
    scores: &'s [Score<'r>],
    section: Section,
) -> impl Iterator<Item = &'s Score<'r>> {
    scores
        .iter()
        .filter(move |score| score.row.section == section)
}

/// The distinct items, in the order of their first appearance.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

/// Everyone in any of the rows: pagemark's modes, then the peers, then the floor.
pub fn columns<'a>(scores: impl Iterator<Item = &'a Score<'a>>) -> Vec<&'static str> {
    let mut names = distinct(scores.flat_map(Score::entries).map(|(name, _)| name));
    let peer = |name: &str| PEERS.iter().position(|peer| name == *peer);
    names.sort_by_key(|&name| (name == FLOOR, peer(name), name != UNTRACKED));
    names
}

/// Every target with its verdict. The worst of the small cases stands for them all.
pub fn targets(scores: &[Score]) -> String {
    let line =
        |work: String, score: &Score, target| [vec![work], score.judge(target).into()].concat();
    let mut lines = Vec::new();
    for score in scores
        .iter()
        .filter(|score| score.row.section != Section::Small)
    {
        lines.extend(
            score
                .row
                .targets
                .iter()
                .map(|target| line(score.row.name.clone(), score, target)),
        );
    }
    let small =
        within(scores, Section::Small).filter_map(|score| Some((score, score.highest_ratio()?)));
    if let Some((score, (target, _))) = small.max_by(|(_, a), (_, b)| a.1.total_cmp(&b.1)) {
        lines.push(line(
            format!("the worst small case: {}", score.row.name),
            score,
            target,
        ));
    }
    table(&["work", "ratio of", "ratio", "target", "result"], &lines)
}

/// The times of one section, with the best of each row in bold. The floor does not compete.
pub fn times(scores: &[Score], section: Section) -> String {
    let names = columns(within(scores, section));
    let judged = section == Section::Small;

    let line = |score: &Score| {
        let rivals = score.entries().filter(|(name, _)| *name != FLOOR);
        let best = rivals.map(|(_, each)| each.seconds).min_by(f64::total_cmp);
        let cell = |name: &&str| match score.seconds_of(name) {
            seconds @ Some(least) if seconds == best => format!("**{}**", time(least)),
            seconds => seconds.map_or_else(String::new, time),
        };
        let mut cells = vec![score.row.name.clone()];
        cells.extend(names.iter().map(cell));
        if judged {
            let judgement = score.highest_ratio().map(|(target, _)| score.judge(target));
            let [_, ratio, _, verdict] = judgement.unwrap_or_default();
            cells.extend([ratio, verdict]);
        }
        cells
    };
    let verdict: &[_] = if judged {
        &["slower mode ÷ bevy_ecs", "≤ 1.05×"]
    } else {
        &[]
    };
    let header = [&["work"], &names[..], verdict].concat();
    table(
        &header,
        &within(scores, section).map(line).collect::<Vec<_>>(),
    )
}

/// The rows that `shows` picks: pagemark with tracking on, beside bevy_ecs and whichever peer is fastest.
pub fn summary(scores: &[Score], shows: fn(&Row) -> bool) -> String {
    let line = |score: &Score| {
        let times = [DEFAULT, INDEXED, BEVY, FASTEST_PEER].map(|name| score.seconds_of(name));
        let mut cells = vec![score.row.name.clone()];
        cells.extend(times.map(|seconds| seconds.map_or_else(String::new, time)));
        if let Some((name, _)) = score
            .entries()
            .find(|(_, each)| Some(each.seconds) == times[3])
        {
            cells[4] += &format!(", {name}");
        }
        cells
    };
    let lines: Vec<_> = scores
        .iter()
        .filter(|score| shows(score.row))
        .map(line)
        .collect();
    table(
        &["work", "pagemark", "pagemark, indexed", BEVY, FASTEST_PEER],
        &lines,
    )
}

/// The heap that each contender holds for an entity, in the rows that are weighed.
pub fn heap(scores: &[Score]) -> String {
    let weighed = || {
        scores
            .iter()
            .filter_map(|score| Some((score, score.row.weighed_rows?)))
    };
    let names = columns(weighed().map(|(score, _)| score));
    let line = |(score, rows): (&Score, u32)| {
        let cell = |name: &&str| {
            score
                .of(name)
                .map_or_else(String::new, |each| bytes_each(each, rows))
        };
        [score.row.name.clone()]
            .into_iter()
            .chain(names.iter().map(cell))
            .collect()
    };
    let header = [&["heap bytes an entity, after"], &names[..]].concat();
    table(&header, &weighed().map(line).collect::<Vec<_>>())
}

fn bytes_each(measured: Measured, rows: u32) -> String {
    three_digits(measured.heap_bytes as f64 / f64::from(rows))
}

pub fn scaling(scores: &[Score]) -> String {
    let time_each = |each: Measured, scale: &Scale| time(each.seconds / f64::from(scale.units));
    by_size(scores, "time for", time_each)
        + &by_size(scores, "heap bytes an entity, after", |each, scale| {
            bytes_each(each, scale.rows)
        })
}

fn by_size(scores: &[Score], title: &str, cell: impl Fn(Measured, &Scale) -> String) -> String {
    let scaled = || {
        scores
            .iter()
            .filter_map(|score| Some((score, score.row.scale.as_ref()?)))
    };
    let headings = distinct(scaled().map(|(_, scale)| scale.heading.as_str()));
    let keys =
        scaled().flat_map(|(score, scale)| score.entries().map(|(name, _)| (scale.work, name)));
    let line = |(work, name): (&str, &str)| {
        let under = |heading: &&str| {
            let (score, scale) =
                scaled().find(|(_, at)| at.work == work && at.heading == *heading)?;
            Some(cell(score.of(name)?, scale))
        };
        let cells = headings.iter().map(under).map(Option::unwrap_or_default);
        [work.to_owned(), name.to_owned()]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let lines: Vec<_> = distinct(keys).into_iter().map(line).collect();
    table(&[&[title, "mode"], &headings[..]].concat(), &lines)
}
