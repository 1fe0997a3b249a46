//! The figures of all components.

use std::{any::TypeId, collections::HashMap};

use super::{ComponentReport, totals::ComponentTotals, wording};
use crate::{base::type_map::TypeMap, component::Component, world::World};

/// What an [`Inspector`](super::Inspector) has seen. It displays as a table for the terminal.
#[derive(Clone, Debug)]
pub struct Report {
    frames: u64,
    components: Vec<ComponentReport>,
}

impl Report {
    pub(super) fn new(world: &World, all_totals: &TypeMap<ComponentTotals>, frames: u64) -> Self {
        let (mut columns, mut unsampled) = (TypeMap::<Vec<_>>::default(), TypeMap::default());
        for (idle, table) in world.idle_columns() {
            let column = idle.column();
            columns.entry(column.id()).or_default().push((idle, table));
            if !all_totals.contains_key(&column.id()) {
                unsampled.insert(column.id(), ComponentTotals::new(column.ty(), 0));
            }
        }
        let report = |(id, totals)| {
            let columns = columns.get(id).map_or(&[][..], Vec::as_slice);
            ComponentReport::new(world, totals, columns, frames)
        };
        let mut components: Vec<_> = all_totals.iter().chain(&unsampled).map(report).collect();
        components.retain(|component| component.rows() != 0 || component.advice().is_some());
        components.sort_by(|a, b| {
            let gain =
                |it: &ComponentReport| it.advice().map_or(0.0, |it| *it.seconds_saved().end());
            let written = |it: &ComponentReport| it.written_share().unwrap_or(0.0);
            (gain(b).total_cmp(&gain(a)))
                .then(written(b).total_cmp(&written(a)))
                .then(b.rows().cmp(&a.rows()))
                .then(a.name().cmp(b.name()))
        });
        tell_namesakes_apart(&mut components);
        Self { frames, components }
    }

    /// How many frames were sampled.
    #[must_use]
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Each component that an entity has, or had in some sample. Those with the most time to gain
    /// come first.
    #[must_use]
    pub fn components(&self) -> &[ComponentReport] {
        &self.components
    }

    /// The one of [`components`](Self::components) that is about `T`.
    #[must_use]
    pub fn component<T: Component>(&self) -> Option<&ComponentReport> {
        self.components
            .iter()
            .find(|component| component.id == TypeId::of::<T>())
    }

    /// One self-contained page, with a heat map of each component. It has no script, and follows
    /// the reader's light or dark theme.
    #[must_use]
    pub fn to_html(&self) -> String {
        super::html::page(self).into_string()
    }

    /// What was seen, or why nothing was, in a sentence or two.
    pub(super) fn summary(&self) -> String {
        const EMPTY: &str = "The world is empty: no entity has a component.";
        const UNSAMPLED: &str =
            "No frames were sampled, so there is no advice: call `Inspector::sample` once a frame.";
        match (self.components.len(), self.frames) {
            (0, 0) => format!("{EMPTY} {UNSAMPLED}"),
            (0, frames) => format!("{EMPTY} That held for {}.", wording::count(frames, "frame")),
            (_, 0) => UNSAMPLED.into(),
            (components, frames) => {
                let changes = self.components.iter().filter_map(ComponentReport::change);
                format!(
                    "{} over {}: {} should change.",
                    wording::count(components as u64, "component"),
                    wording::count(frames, "frame"),
                    match changes.count() {
                        0 => "no setting".into(),
                        changes => wording::count(changes as u64, "setting"),
                    },
                )
            }
        }
    }

    /// What a reader must know to trust the figures. Each note is there only if it applies.
    pub(super) fn notes(&self) -> impl Iterator<Item = &'static str> {
        let is_none = |setting: super::Setting| setting == super::Setting::None;
        let all = || self.components.iter();
        let untracked = all()
            .any(|it| is_none(it.setting()))
            .then_some("A component with \"none\" has no stamps, so its writes are unknown (?).");
        let unread = all()
            .filter_map(ComponentReport::change)
            .any(|it| is_none(it.setting()));
        let unread = unread.then_some(
            "\"none\" is advised where no reader was seen. The inspector cannot see is_changed or is_added on a Mut, nor code that has not run; the compiler refuses \"none\" if there is any.",
        );
        untracked.into_iter().chain(unread)
    }
}

fn tell_namesakes_apart(components: &mut [ComponentReport]) {
    let mut uses = HashMap::<String, usize>::new();
    for component in &*components {
        *uses.entry(component.label.clone()).or_default() += 1;
    }
    for component in components.iter_mut().filter(|it| uses[&it.label] > 1) {
        component.label = component.name().into();
    }
}
