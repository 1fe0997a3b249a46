//! A drawing editor with undo, run from a script.
//!
//! No edit has code to reverse or describe it: an undo is a rewind, and its label is made from
//! what history says has changed.

use std::{collections::VecDeque, fmt::Display};

use pagemark::prelude::*;

const UNDO_DEPTH: usize = 4;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
struct Name(String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Position(i32, i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Fill(&'static str);

#[derive(Default)]
struct Editor {
    world: World,
    /// The state before each edit that can be undone, oldest first.
    undo_stack: VecDeque<Checkpoint>,
}

impl Editor {
    fn edit<T>(&mut self, edit: impl FnOnce(&mut World) -> T) -> Result<T, HistoryError> {
        let before = self.world.checkpoint();
        self.undo_stack.push_back(before);
        if self.undo_stack.len() > UNDO_DEPTH {
            self.undo_stack.pop_front();
            self.world.forget_before(self.undo_stack[0])?;
        }
        let result = edit(&mut self.world);
        println!("do    {}", self.label(before)?);
        Ok(result)
    }

    /// Reverses the latest edit, and returns its label.
    fn undo(&mut self) -> Result<Option<String>, HistoryError> {
        let Some(before) = self.undo_stack.pop_back() else {
            println!("nothing to undo");
            return Ok(None);
        };
        let label = self.label(before)?;
        self.world.rewind(before)?;
        println!("undo  {label}");
        Ok(Some(label))
    }

    /// Describes what has happened since `before`.
    fn label(&self, before: Checkpoint) -> Result<String, HistoryError> {
        let past = self.world.past(before)?;
        let mut parts = Vec::new();
        for change in past.changes::<Name>() {
            parts.push(match (change.old, change.new) {
                (Some(old), Some(new)) => format!("rename {} to {}", old.0, new.0),
                (Some(old), None) => format!("delete {}", old.0),
                (None, Some(new)) => format!("add {}", new.0),
                (None, None) => unreachable!("a change has at least one side"),
            });
        }
        // A shape that came or went is described already, so only the survivors get details.
        let survivor = |shape| {
            self.world
                .get::<Name>(shape)
                .filter(|_| past.contains(shape))
        };
        let mut detail = |shape, verb: &str, how: &dyn Display| {
            parts.extend(survivor(shape).map(|name| format!("{verb} {} {how}", name.0)));
        };
        for change in past.changes::<Position>() {
            if let (Some(old), Some(new)) = (change.old, change.new) {
                let by = format!("by ({}, {})", new.0 - old.0, new.1 - old.1);
                detail(change.entity, "move", &by);
            }
        }
        for change in past.changes::<Fill>() {
            let colour = change.new.map_or("clear", |fill| fill.0);
            detail(change.entity, "paint", &colour);
        }
        Ok(parts.join(", "))
    }

    /// A copy of every shape, in iteration order, to check the undos against.
    fn drawing(&self) -> Vec<(Entity, Name, Position, Option<Fill>)> {
        let mut shapes = self
            .world
            .query::<(Entity, &Name, &Position, Option<&Fill>)>();
        shapes
            .iter(&self.world)
            .map(|(shape, name, at, fill)| (shape, name.clone(), *at, fill.copied()))
            .collect()
    }
}

fn add(world: &mut World, name: &str, at: Position) -> Entity {
    world.spawn((Name(name.into()), at)).id()
}

fn main() -> Result<(), HistoryError> {
    let mut editor = Editor::default();
    let sun = editor.edit(|world| add(world, "circle", Position(0, 0)))?;
    let house = editor.edit(|world| add(world, "square", Position(40, 10)))?;

    let mut drawings = vec![editor.drawing()];
    // However many writes a drag makes, history keeps one old position.
    editor.edit(|world| {
        for _ in 0..30 {
            world.get_mut::<Position>(sun).expect("it is a shape").1 += 2;
        }
    })?;
    drawings.push(editor.drawing());
    editor.edit(|world| {
        let mut sun = world.entity_mut(sun);
        sun.insert((Name("sun".into()), Fill("yellow")));
    })?;
    drawings.push(editor.drawing());
    editor.edit(|world| world.despawn(house))?;
    drawings.push(editor.drawing());
    editor.edit(|world| add(world, "tree", Position(45, 10)))?;

    for label in [
        "add tree",
        "delete square",
        "rename circle to sun, paint sun yellow",
        "move circle by (0, 60)",
    ] {
        assert_eq!(editor.undo()?.as_deref(), Some(label));
        assert_eq!(Some(editor.drawing()), drawings.pop());
    }
    // The first two edits have fallen off the stack.
    assert_eq!(editor.undo()?, None);
    println!("each undo restored the drawing exactly");
    Ok(())
}
