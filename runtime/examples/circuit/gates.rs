//! Logic gates as actors, and an adder made of them.

use pagemark::prelude::*;

/// The level of an input, or of a gate's output.
#[derive(Component, PartialEq)]
#[component(change = "indexed")]
pub struct Level(pub bool);

#[derive(Component)]
pub struct Gate {
    function: fn(bool, bool) -> bool,
    inputs: [Entity; 2],
}

pub fn gate(turn: Turn<Gate>, gates: Query<&Gate>, mut levels: Query<&mut Level>) -> Result<Wait> {
    let gate = gates.get(turn.entity())?;
    let [a, b] = gate.inputs;
    let output = (gate.function)(levels.get(a)?.0, levels.get(b)?.0);
    // An output that stays the same is not written, and so wakes nobody.
    levels.get_mut(turn.entity())?.set_if_neq(Level(output));
    Ok(Wait::changed::<Level>(a).or(Wait::changed::<Level>(b)))
}

/// The wires of a number, lowest bit first.
pub type Bus = [Entity; u32::BITS as usize];

pub fn input(world: &mut World) -> Bus {
    std::array::from_fn(|_| world.spawn(Level(false)).id())
}

/// A wrapping adder. Each gate is spawned after its inputs, so one round settles them all.
pub fn adder(world: &mut World, a: Bus, b: Bus) -> Bus {
    let mut carry = world.spawn(Level(false)).id();
    let mut gate = |function, inputs| world.spawn((Gate { function, inputs }, Level(false))).id();
    std::array::from_fn(|bit| {
        let either = gate(|a, b| a ^ b, [a[bit], b[bit]]);
        let both = gate(|a, b| a & b, [a[bit], b[bit]]);
        let sum = gate(|a, b| a ^ b, [either, carry]);
        let carried = gate(|a, b| a & b, [either, carry]);
        carry = gate(|a, b| a | b, [both, carried]);
        sum
    })
}

pub fn write(world: &mut World, bus: Bus, number: u32) {
    for (bit, wire) in bus.into_iter().enumerate() {
        let mut level = world.get_mut::<Level>(wire).expect("it is a wire");
        level.set_if_neq(Level(number >> bit & 1 == 1));
    }
}

pub fn read(world: &World, bus: Bus) -> u32 {
    let level = |wire| world.get::<Level>(wire).expect("it is a wire").0;
    let bits = bus.into_iter().rev().map(level);
    bits.fold(0, |number, bit| number << 1 | u32::from(bit))
}
