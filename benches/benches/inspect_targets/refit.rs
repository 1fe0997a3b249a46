//! Fits the prices of the cost model, on other workloads than those that judge its advice.
//!
//! The model's time is a sum of amounts of work, each at a price. The prices are those, none below
//! zero, with the least squared error relative to each workload's best time.

use super::{
    candidates::{Page256, label},
    plan::{
        Plan, Runs,
        Writes::{Everything, Loop, Points},
    },
    race::race,
    scene::Scene,
};

const WORKLOADS: [Plan; 16] = [
    Plan::of(Everything).rows(600_000).readers(0),
    Plan::of(Everything).rows(600_000).readers(2),
    Plan::of(Loop(Runs(10, 1))).readers(12),
    Plan::of(Loop(Runs(400, 1))).readers(4),
    Plan::of(Loop(Runs(3_000, 1))).readers(2),
    Plan::of(Loop(Runs(20_000, 1))).readers(0),
    Plan::of(Loop(Runs(20_000, 1))),
    Plan::of(Loop(Runs(200, 500))).readers(2),
    Plan::of(Points(Runs(100, 1))).readers(2),
    Plan::of(Points(Runs(4_000, 1))).readers(0),
    Plan::of(Points(Runs(4_000, 1))).readers(3),
    Plan::of(Points(Runs(60_000, 1))),
    Plan::of(Points(Runs(300, 8))),
    Plan::of(Points(Runs(20, 400))).readers(0),
    Plan::of(Points(Runs(20, 400))).readers(2),
    Plan::of(Points(Runs(10, 1))).moves(10_000).readers(0),
];

/// The amounts of work, at their prices, should add up to the time.
#[derive(Clone)]
struct Equation {
    amounts: Vec<f64>,
    time: f64,
}

impl Equation {
    fn shortfall(&self, prices: &[f64]) -> f64 {
        let costs = self.amounts.iter().zip(prices);
        self.time - costs.map(|(amount, price)| amount * price).sum::<f64>()
    }

    fn minus(&self, other: &Self) -> Self {
        let amounts = self.amounts.iter().zip(&other.amounts);
        Self {
            amounts: amounts.map(|(ours, theirs)| ours - theirs).collect(),
            time: self.time - other.time,
        }
    }
}

pub fn print_prices() {
    let (tasks, by_workload): (Vec<_>, Vec<_>) = WORKLOADS.into_iter().map(measure).unzip();
    let (tasks, mut prices) = (&tasks[0], vec![0.0; tasks[0].len()]);

    // Advice rests on the differences between settings, so those are fitted first and alone.
    let differences = by_workload.iter().flat_map(|all| {
        all.iter()
            .flat_map(|ours| all.iter().map(|theirs| ours.minus(theirs)))
    });
    let differences: Vec<_> = differences.collect();
    let differs = |&task: &usize| differences.iter().any(|it| it.amounts[task].abs() > 1e-12);
    let (differing, common): (Vec<_>, Vec<_>) = (0..tasks.len()).partition(differs);
    descend(&differences, &differing, &mut prices);
    descend(&by_workload.concat(), &common, &mut prices);

    println!("// For runtime/src/inspect/prices.rs.\nprices! {{");
    for (task, price) in tasks.iter().zip(&prices) {
        println!("    {task} = {price:.3},");
    }
    println!("}}");
}

/// The names of the tasks, and an equation for each setting, in units of the best time.
fn measure(plan: Plan) -> (Vec<&'static str>, Vec<Equation>) {
    let times = race(plan);
    let all = times
        .iter()
        .map(|(label, time)| format!("{label} {:.0}", time * 1e6));
    eprintln!("{plan:?}, µs: {}", Vec::from_iter(all).join(", "));
    let best = times
        .iter()
        .map(|&(_, time)| time)
        .reduce(f64::min)
        .unwrap();

    // An indexed column shows how its rows were written.
    let mut scene = Scene::<Page256>::new(plan);
    let work = pagemark::__private::modelled_work::<Page256>(&scene.watch(10), &scene.world);
    let equations = times.iter().map(|&(name, time)| {
        let (_, work) = work.iter().find(|(it, _)| label(*it) == name).unwrap();
        Equation {
            amounts: work
                .iter()
                .map(|(_, amount)| amount / (best * 1e9))
                .collect(),
            time: time / best,
        }
    });
    let tasks = work[0].1.iter().map(|&(task, _)| task);
    (tasks.collect(), equations.collect())
}

/// Moves the price of each of `tasks` in turn to where the squared error is least.
fn descend(equations: &[Equation], tasks: &[usize], prices: &mut [f64]) {
    const ROUNDS: usize = 2_000;
    for &task in tasks.iter().cycle().take(ROUNDS * tasks.len()) {
        let (mut pull, mut weight) = (0.0, 0.0);
        for equation in equations {
            pull += equation.amounts[task] * equation.shortfall(prices);
            weight += equation.amounts[task].powi(2);
        }
        assert!(weight != 0.0, "no workload needs task {task}; add one");
        prices[task] = (prices[task] + pull / weight).max(0.0);
    }
}
