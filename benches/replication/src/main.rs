//! Prints the target table of replication: pagemark-net beside bevy_replicon.

mod counted;
mod game;
mod ours;
mod peer;
mod side;
mod timed;

use std::cell::LazyCell;
use std::process::ExitCode;

use pagemark_harness::{Case, Limit, Report, Target};

use game::{Edits, Scene, Sight};
use ours::Pagemark;
use peer::Replicon;
use side::Side;

const OURS: &str = "pagemark";
const WITH_PACKETS: &str = "with packets";
const PEER: &str = "bevy_replicon";
const SMALL: &str = "10k";
const LARGE: &str = "1M";

const NOTHING: Edits = Edits {
    writes: 0,
    spawns: 0,
    despawns: 0,
};
const ONE_PERCENT: Edits = Edits {
    writes: 1_000,
    ..NOTHING
};
const ONE_CLIENT: Scene = scene(1, Sight::All);

const fn scene(clients: usize, sight: Sight) -> Scene {
    Scene {
        entities: 100_000,
        clients,
        sight,
    }
}

fn server_ticks(report: &mut Report) {
    for (name, sight, factor) in [
        ("see all", Sight::All, 20.0),
        ("see a fixed 750", Sight::Fixed, 10.0),
        ("see a moving 750", Sight::Moving, 10.0),
    ] {
        let (scene, edits) = (scene(50, sight), ONE_PERCENT);
        let with_packets = move || timed::server_tick_with_packets(scene, edits);
        report.time(
            &Case::new(format!("server: 1% of 100k written, 50 clients {name}"))
                .contender(OURS, move || timed::server_tick::<Pagemark>(scene, edits))
                .contender(WITH_PACKETS, with_packets)
                .contender(PEER, move || timed::server_tick::<Replicon>(scene, edits))
                .target(Target::speed_at_least(factor, OURS, PEER)),
        );
    }
}

/// Each library has a case of its own, so that the peer's scans do not empty the cache for ours.
fn world_sizes(report: &mut Report) {
    fn case<S: Side>(library: &str, clients: usize) -> Case {
        let tick = move |entities| {
            let scene = Scene {
                entities,
                ..scene(clients, Sight::All)
            };
            let writes = 100;
            timed::server_tick::<S>(scene, Edits { writes, ..NOTHING })
        };
        Case::new(format!("size: 100 writes, {library}, seen by {clients}"))
            .contender(SMALL, move || tick(10_000))
            .contender(LARGE, move || tick(1_000_000))
    }
    for clients in [1, 4] {
        let target = Target::time_at_most(3.0, LARGE, SMALL);
        report.time(&case::<Pagemark>(OURS, clients).target(target));
    }
    report.time(&case::<Replicon>(PEER, 1));
}

fn clients(report: &mut Report) {
    let (scene, edits) = (ONE_CLIENT, ONE_PERCENT);
    report.time(
        &Case::new("client: apply 1,000 writes among 100k")
            .contender(OURS, move || timed::client_tick::<Pagemark>(scene, edits))
            .contender(PEER, move || timed::client_tick::<Replicon>(scene, edits)),
    );
    report.time(
        &Case::new("join: 100k entities, both ends")
            .contender(OURS, move || timed::join::<Pagemark>(scene))
            .contender(PEER, move || timed::join::<Replicon>(scene)),
    );
    compare(report, "join: ticks", None, || {
        [counted::join::<Pagemark>, counted::join::<Replicon>].map(|join| join(scene).0)
    });
}

fn bytes(report: &mut Report) {
    let name = "bytes: nothing changed, whole packets a client a tick";
    report.figure(name, Limit::AtMost(99.0), || {
        counted::idle_packet_bytes(ONE_CLIENT)
    });

    let limit = Some(Limit::AtMost(1.1));
    let (spawns, despawns) = (1_000, 1_000);
    for (name, sight, edits) in [
        ("1,000 writes", Sight::All, ONE_PERCENT),
        ("1% written, a fixed 750", Sight::Fixed, ONE_PERCENT),
        ("1% written, a moving 750", Sight::Moving, ONE_PERCENT),
        ("1,000 spawns", Sight::All, Edits { spawns, ..NOTHING }),
        (
            "1,000 despawns",
            Sight::All,
            Edits {
                despawns,
                ..NOTHING
            },
        ),
    ] {
        let scene = scene(1, sight);
        compare(report, &format!("bytes: {name}"), limit, || {
            let ours = counted::message_bytes::<Pagemark>(scene, edits);
            [ours, counted::message_bytes::<Replicon>(scene, edits)]
        });
    }
    compare(report, "bytes: an entity of a join", limit, || {
        [counted::join::<Pagemark>, counted::join::<Replicon>].map(|join| join(ONE_CLIENT).1)
    });
}

fn heaps(report: &mut Report) {
    for (name, scene) in [
        ("1 client sees all", ONE_CLIENT),
        ("10 clients see all", scene(10, Sight::All)),
        ("10 clients see 750", scene(10, Sight::Fixed)),
    ] {
        let name = format!("heap: the server's bytes an entity, {name}");
        compare(report, &name, None, || {
            let ours = counted::heap_bytes::<Pagemark>(scene, ONE_PERCENT);
            [ours, counted::heap_bytes::<Replicon>(scene, ONE_PERCENT)]
        });
    }
}

/// Reports our figure and the peer's, and their ratio if it has a limit.
fn compare(report: &mut Report, name: &str, limit: Option<Limit>, both: impl FnOnce() -> [f64; 2]) {
    let both = LazyCell::new(both);
    report.figure(&format!("{name}: {OURS}"), None, || both[0]);
    report.figure(&format!("{name}: {PEER}"), None, || both[1]);
    if limit.is_some() {
        report.figure(&format!("{name}: ratio"), limit, || both[0] / both[1]);
    }
}

fn main() -> ExitCode {
    let mut report = Report::from_args();
    server_ticks(&mut report);
    world_sizes(&mut report);
    clients(&mut report);
    bytes(&mut report);
    heaps(&mut report);
    report.finish()
}
