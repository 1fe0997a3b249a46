//! The report as text for a terminal.

use std::{fmt, iter::once};

use comfy_table::{CellAlignment, Table, presets::NOTHING};

use super::{Report, wording::FIGURES};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        if self.components().is_empty() {
            return Ok(());
        }

        let mut figures = Table::new();
        figures.set_header(once("component").chain(FIGURES.map(|figure| figure.title)));
        for component in self.components() {
            let cells = FIGURES.map(|figure| (figure.cell)(component));
            figures.add_row(once(component.label.clone()).chain(cells));
        }
        for column in figures.column_iter_mut().skip(2) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        write_paragraph(f, figures)?;

        let mut changes = Table::new();
        changes.set_header(["component", "advice", "saves"]);
        for component in self.components() {
            if let Some(advice) = component.change() {
                let attribute = advice.setting().to_string();
                changes.add_row([component.label.clone(), attribute, advice.gain()]);
            }
        }
        if !changes.is_empty() {
            write_paragraph(f, changes)?;
        }
        self.notes().try_for_each(|note| write!(f, "\n\n{note}"))
    }
}

fn write_paragraph(f: &mut fmt::Formatter<'_>, mut table: Table) -> fmt::Result {
    for column in table.load_style(NOTHING).column_iter_mut() {
        column.set_padding((0, 2));
    }
    write!(f, "\n\n{}", table.trim_fmt())
}
