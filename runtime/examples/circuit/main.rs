//! A tree of adders sums 256 numbers. When one of them changes, only the gates it affects run.

mod gates;

use gates::Bus;
use pagemark::prelude::*;

const NUMBERS: usize = 256;
const CHANGES: usize = 10;

fn sum_of(world: &mut World, buses: &[Bus]) -> Bus {
    if let [bus] = buses {
        return *bus;
    }
    let (left, right) = buses.split_at(buses.len() / 2);
    let (left, right) = (sum_of(world, left), sum_of(world, right));
    gates::adder(world, left, right)
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut world = World::new();
    let inputs: Vec<Bus> = (0..NUMBERS).map(|_| gates::input(&mut world)).collect();
    let output = sum_of(&mut world, &inputs);
    world.add_actor(gates::gate);

    let mut numbers: Vec<u32> = (0..NUMBERS).map(|_| random.u32(..)).collect();
    for (&bus, &number) in inputs.iter().zip(&numbers) {
        gates::write(&mut world, bus, number);
    }
    let all = world.run_round();
    println!("power on: all {all} gates run");

    for _ in 0..CHANGES {
        let place = random.usize(..NUMBERS);
        numbers[place] = random.u32(..);
        gates::write(&mut world, inputs[place], numbers[place]);
        let ran = world.run_round();
        let sum = gates::read(&world, output);
        println!("number {place:3} changes: {ran:4} gates run, and the sum is {sum}");

        assert_eq!(sum, numbers.iter().copied().fold(0, u32::wrapping_add));
        let (adders, levels) = (NUMBERS - 1, NUMBERS.ilog2() as usize);
        assert!(ran <= all / adders * levels, "only one adder a level runs");
        assert_eq!(world.run_round(), 0, "one round settles the circuit");
    }
}
