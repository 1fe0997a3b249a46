//! A drawing editor with undo, redo, a selection and a memory budget, run from a script.
//!
//! No edit has code to reverse, repeat or describe it: undo and redo are seeks, and a label is made
//! from what history says has changed.

use std::{collections::VecDeque, fmt::Display};

use pagemark::prelude::*;

/// The most bytes that history may hold, unless the last edit alone needs more.
const BUDGET: usize = 64 << 10;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(history)]
struct Name(String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Position(i32, i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history)]
struct Fill(&'static str);

/// Selecting is no edit, and no undo takes it back.
#[derive(Component)]
#[component(transient)]
struct Selected;

struct Editor {
    world: World,
    /// The states that undo and redo can reach, oldest first, each with the label of the edit that led to it.
    states: VecDeque<(Checkpoint, String)>,
    /// The index of the state that is shown.
    shown: usize,
}

impl Editor {
    fn new() -> Self {
        let mut world = World::new();
        Self {
            states: VecDeque::from([(world.checkpoint(), String::new())]),
            world,
            shown: 0,
        }
    }

    fn edit<T>(&mut self, edit: impl FnOnce(&mut World) -> T) -> Result<T, HistoryError> {
        let result = edit(&mut self.world);
        let label = self.label(self.states[self.shown].0)?;
        println!("do    {label}");
        // The new checkpoint ends those that could have been redone.
        self.states.truncate(self.shown + 1);
        self.states.push_back((self.world.checkpoint(), label));
        while self.world.history_bytes() > BUDGET && self.states.len() > 2 {
            self.states.pop_front();
            self.world.forget_before(self.states[0].0)?;
        }
        self.shown = self.states.len() - 1;
        Ok(result)
    }

    /// Reverses an edit, and returns its label.
    fn undo(&mut self) -> Result<Option<&str>, HistoryError> {
        if self.shown == 0 {
            println!("nothing to undo");
            return Ok(None);
        }
        self.world.seek(self.states[self.shown - 1].0)?;
        let (_, label) = &self.states[self.shown];
        self.shown -= 1;
        println!("undo  {label}");
        Ok(Some(label))
    }

    /// Makes the last undone edit again, and returns its label.
    fn redo(&mut self) -> Result<Option<&str>, HistoryError> {
        let Some((after, label)) = self.states.get(self.shown + 1) else {
            println!("nothing to redo");
            return Ok(None);
        };
        self.world.seek(*after)?;
        self.shown += 1;
        println!("redo  {label}");
        Ok(Some(label))
    }

    fn select(&mut self, shape: Entity) {
        self.world.entity_mut(shape).insert(Selected);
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
        Ok(match parts.len() {
            0..=3 => parts.join(", "),
            count => format!("{} and {} more", parts[0], count - 1),
        })
    }

    /// A copy of every shape, in iteration order, to check undo and redo against.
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

fn selection(world: &World) -> Vec<Entity> {
    let mut selected = world.query_filtered::<Entity, With<Selected>>();
    selected.iter(world).collect()
}

fn drag_selection(world: &mut World) {
    let mut selected = world.query_filtered::<&mut Position, With<Selected>>();
    // However many writes a drag makes, history keeps one old position.
    for _ in 0..30 {
        selected.iter_mut(world).for_each(|mut at| at.1 += 2);
    }
}

fn main() -> Result<(), HistoryError> {
    let mut editor = Editor::new();
    let sun = editor.edit(|world| add(world, "circle", Position(0, 0)))?;
    let house = editor.edit(|world| add(world, "square", Position(40, 10)))?;

    let mut drawings = vec![editor.drawing()];
    editor.select(sun);
    editor.edit(drag_selection)?;
    drawings.push(editor.drawing());
    editor.edit(|world| {
        let mut sun = world.entity_mut(sun);
        sun.insert((Name("sun".into()), Fill("yellow")));
    })?;
    drawings.push(editor.drawing());
    editor.edit(|world| world.despawn(house))?;
    drawings.push(editor.drawing());
    let tree = editor.edit(|world| add(world, "tree", Position(45, 10)))?;
    drawings.push(editor.drawing());
    editor.select(tree);

    let labels = [
        "move circle by (0, 60)",
        "rename circle to sun, paint sun yellow",
        "delete square",
        "add tree",
    ];
    for (label, before) in labels.into_iter().zip(&drawings).rev() {
        assert_eq!(editor.undo()?, Some(label));
        assert_eq!(editor.drawing(), *before);
    }
    for (label, after) in labels.into_iter().zip(&drawings[1..]) {
        assert_eq!(editor.redo()?, Some(label));
        assert_eq!(editor.drawing(), *after);
    }
    // The sun was there all along. The tree went, and came back unselected.
    assert_eq!(selection(&editor.world), [sun]);

    editor.undo()?;
    editor.edit(drag_selection)?;
    assert_eq!(editor.redo()?, None);

    // This is over the budget by itself, so every earlier edit is forgotten.
    editor.edit(|world| (0..5_000).for_each(|x| _ = add(world, "star", Position(x, 90))))?;
    assert_eq!(editor.undo()?, Some("add star and 4999 more"));
    assert_eq!(editor.undo()?, None);
    println!("each undo and redo restored the drawing exactly");
    Ok(())
}
