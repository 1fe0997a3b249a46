//! The spans of the `tracing` feature.
#![cfg(feature = "tracing")]

use std::{fmt::Debug, sync::mpsc};

use pagemark::prelude::*;
use tracing::{Event, Metadata, Subscriber, field::Field, span};

/// Sends the name and field of each new span.
struct Spans(mpsc::Sender<String>);

impl Subscriber for Spans {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        span.record(&mut |field: &Field, value: &dyn Debug| {
            let line = format!("{} {field}={value:?}", span.metadata().name());
            self.0.send(line).unwrap();
        });
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

fn populate(mut commands: Commands) {
    commands.spawn_empty();
}

#[test]
fn a_system_and_its_commands_each_have_a_named_span() {
    let (sender, spans) = mpsc::channel();
    tracing::subscriber::with_default(Spans(sender), || {
        Schedule::default()
            .add_systems(populate)
            .run(&mut World::new());
    });
    let expected = ["system", "commands"].map(|span| format!("{span} name=\"tracing::populate\""));
    assert_eq!(Vec::from_iter(spans.try_iter()), expected);
}
