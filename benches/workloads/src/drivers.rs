//! Makes each kind of work out of a crate's jobs.

mod access;
mod changes;
mod structure;

use pagemark_harness::Workload;

use crate::stage::Stage;
use crate::{Ecs, Op, Pick, Size, Work};
use access::{Reading, Writing};
use changes::Changes;
use structure::{AddRemove, Commands, Despawn, Fill, Respawn, Spawn};

pub fn build<E: Ecs>(work: Work, size: Size) -> Box<dyn Workload> {
    let stage = || Stage::<E>::new(size);
    match work {
        Work::ReadChanged(pick) => Box::new(Changes::reader(stage(), Op::Changed, pick)),
        Work::ReadChangedSlices(pick) => {
            Box::new(Changes::reader(stage(), Op::ChangedSlices, pick))
        }
        Work::ReadWide(op, pick) => {
            let mut stage = stage();
            stage.job(Op::Widen)(&mut stage.ecs, &stage.entities);
            Box::new(Changes::reader(stage, op, pick))
        }
        Work::Frame(pick) => Box::new(Changes::frame(stage(), pick)),
        Work::ListedFrame(pick, timed) => Box::new(Changes::listed_frame(stage(), pick, timed)),
        Work::ReadAdded => Box::new(Reading::new(stage(), Op::Added, Pick::All)),
        Work::ReadAll => Box::new(Reading::new(stage(), Op::Read, Pick::All)),
        Work::Get(pick) => Box::new(Reading::new(stage(), Op::Get, pick)),
        Work::WriteAll(op) => Box::new(Writing::new(stage(), op, Pick::All)),
        Work::WriteEach(op, pick) => Box::new(Writing::new(stage(), op, pick)),
        Work::Spawn { batch } => Box::new(Spawn::<E>::new(size.rows, batch)),
        Work::Fill { batch } => Box::new(Fill::<E>::new(size.rows, batch)),
        Work::Commands(pick) => Box::new(Commands::new(stage(), pick)),
        Work::Respawn { batch, count } => Box::new(Respawn::new(stage(), count, batch)),
        Work::AddRemove(addition, pick) => Box::new(AddRemove::new(stage(), addition, pick)),
        Work::Despawn(pick) => Box::new(Despawn::new(stage(), pick)),
    }
}
