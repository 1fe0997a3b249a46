//! The report as one web page. `html!` escapes all that it is given.

mod picture;

use disqualified::ShortName;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    ComponentReport, Report, Setting,
    component::ColumnOutline,
    wording::{FIGURES, count, grouped},
};
use crate::world::inspection::Need;

const STYLE: &str = include_str!("style.css");

/// A table with less than one page in so many gets no label beside the heat map.
const MOST_LABELS: usize = 10;

pub(super) fn page(report: &Report) -> Markup {
    let components = || report.components().iter().enumerate();
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Pagemark inspector" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Pagemark inspector" }
                p { (report.summary()) }
                @if !report.components().is_empty() {
                    (table(report))
                    @for note in report.notes() { p.note { (note) } }
                }
                @if report.frames() != 0 && !report.components().is_empty() {
                    (legend())
                    div.cards {
                        @for (index, component) in components() {
                            (card(index, component, report.frames()))
                        }
                    }
                }
            }
        }
    }
}

fn table(report: &Report) -> Markup {
    html! {
        div.scrolls { table {
            thead { tr {
                th scope="col" { "component" }
                @for figure in &FIGURES { th scope="col" title=(figure.meaning) { (figure.title) } }
                th.words scope="col" { "advice" }
                th.words scope="col" { "saves" }
            } }
            tbody { @for (index, component) in report.components().iter().enumerate() { tr {
                th scope="row" title=(component.name()) {
                    a href=[(report.frames() != 0).then(|| format!("#c{index}"))] { (component.label) }
                }
                @for figure in &FIGURES { td { ((figure.cell)(component)) } }
                @if let Some(advice) = component.change() {
                    td.words { strong { (advice.setting().label()) } }
                    td.words { (advice.gain()) }
                } @else {
                    td.words.note colspan="2" { @if component.advice().is_some() { "keep" } }
                }
            } } }
        } }
    }
}

fn legend() -> Markup {
    html! {
        h2 { "Pages over frames" }
        div.legend {
            p.note { "Frames run to the right, and each table's pages downwards. The colour is the share of pages with a write." }
            div {
                img.map src=(picture::scale()) alt="";
                div.axis { span { "0%" } span { "25%" } span { "100%" } }
            }
        }
    }
}

fn card(index: usize, component: &ComponentReport, frames: u64) -> Markup {
    html! {
        section.card.written[!component.heat.is_empty()] id={ "c" (index) } {
            h3 title=(component.name()) { (component.label) }
            @if component.heat.is_empty() {
                div.map.blank {
                    @if component.setting() == Setting::None { "writes unknown" } @else { "no writes" }
                }
            } @else {
                (heat_map(component, frames))
            }
            @if let Some(advice) = component.advice() {
                p {
                    @if component.change().is_some() {
                        strong { "Use " } code { (advice.setting()) }
                        @if !advice.gain().is_empty() { " to save about " (advice.gain()) }
                    } @else {
                        "Keep " code { (advice.setting().label()) }
                    }
                }
                p.note { (advice) }
            }
            @if !component.readers.is_empty() { (readers(component)) }
        }
    }
}

fn heat_map(component: &ComponentReport, frames: u64) -> Markup {
    let pages_of = |outline: &ColumnOutline| outline.rows.div_ceil(component.page);
    let pages: usize = component.outlines.iter().map(pages_of).sum();
    let is_small = |outline: &ColumnOutline| pages_of(outline) * MOST_LABELS < pages;
    html! {
        div.plot {
            div.tables {
                @for outlines in component.outlines.chunk_by(|a, b| is_small(a) && is_small(b)) {
                    @let share: usize = outlines.iter().map(pages_of).sum();
                    div style={ "flex-grow:" (share) } {
                        @if share * MOST_LABELS >= pages {
                            @let label = table_label(component, outlines);
                            span title=(label) { (label) }
                        }
                    }
                }
            }
            img.map src=(picture::heat_map(&component.heat))
                alt={ "The pages of " (component.label) " that were written in each frame" };
            div.axis {
                span { "frame 1" }
                span { (count(pages as u64, "page")) " of " (grouped(component.page as u64)) " rows" }
                span { (grouped(frames)) }
            }
        }
    }
}

/// Names a table by what the component's other tables do not all have.
fn table_label(component: &ComponentReport, outlines: &[ColumnOutline]) -> String {
    let [outline] = outlines else {
        return count(outlines.len() as u64, "small table");
    };
    let is_common = |name: &&str| component.outlines.iter().all(|it| it.table.contains(name));
    let own = outline.table.iter().filter(|name| !is_common(name));
    let own: Vec<_> = own.map(|name| ShortName(name).to_string()).collect();
    match (own.is_empty(), component.outlines.len()) {
        (false, _) => format!("with {}", own.join(", ")),
        (true, 1) => "all rows".into(),
        (true, _) => "the rest".into(),
    }
}

fn readers(component: &ComponentReport) -> Markup {
    html! {
        details.note {
            summary { (count(component.readers.len() as u64, "reader")) }
            ul { @for reader in &component.readers { li {
                @match reader.need {
                    Need::ChangedFilter => "Changed, in ",
                    Need::AddedFilter => "Added, in ",
                    Need::Ref => "Ref, in ",
                    Need::Feed => "Every write, for ",
                }
                (crate::base::name::Name(reader.name))
            } } }
        }
    }
}
