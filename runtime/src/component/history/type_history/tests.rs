use std::{any::TypeId, sync::Arc};

use super::*;
use crate::component::{
    history::{FieldsHeader, Period},
    reclaim::Outbox,
};

fn histories() -> (TypeHistories, Arc<TypeHistory>) {
    let mut histories = TypeHistories::default();
    let type_history = histories.get_or_add(TypeId::of::<u32>(), ValueType::of::<u32>(false));
    histories.mark(1, Period::after(1, 10));
    (histories, type_history)
}

fn on_a_new_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn each_thread_has_one_recorder_to_itself() {
    let (_histories, type_history) = histories();
    let address = || type_history.recorder(None).addr();
    let ours = address();
    assert_ne!(on_a_new_thread(address), ours);
    // SAFETY: nobody else has the history.
    let exclusive = unsafe { Exclusive::new() };
    assert_ne!(type_history.recorder(Some(exclusive)).addr(), ours);
    assert_eq!(address(), ours);
}

#[test]
fn a_recorder_outlives_its_thread_only_while_it_keeps_something() {
    let (mut histories, type_history) = histories();
    for keeps in [false, true, false] {
        on_a_new_thread(|| {
            let (recorder, mut row) = (type_history.recorder(None), FieldsHeader::new(0, 1).header);
            if keeps {
                // SAFETY: the recorder is of `u32` and this thread's, and the row is ours.
                unsafe { (*recorder).replaced(&mut row, false, Some(7_u32), 2) };
            }
        });
    }
    histories.mark(2, Period::after(1, 10));
    assert_eq!(type_history.lock().by_thread.len(), 1);
    histories.forget_before(2, &mut Outbox::default());
    assert_eq!(type_history.lock().by_thread.len(), 0);
}

#[test]
fn checkpoints_rewinds_and_forgetting_visit_only_the_types_that_were_written() {
    let (mut histories, busy) = histories();
    let quiet = histories.get_or_add(TypeId::of::<u8>(), ValueType::of::<u32>(false));
    let write = |history: &TypeHistory| {
        let mut row = FieldsHeader::new(0, 1).header;
        // SAFETY: the recorder is of `u32` and this thread's, and the row is ours.
        let old = unsafe { (*history.recorder(None)).replaced(&mut row, false, Some(7_u32), 2) };
        assert_eq!(
            old, None,
            "a recorder that slept must learn of the checkpoint"
        );
    };
    let period = Period::after(1, 10);
    write(&quiet);
    for checkpoint in 2..10 {
        write(&busy);
        histories.mark(checkpoint, period);
    }

    // A visit to the quiet type would wait for its lock.
    let visits_only_the_busy = |histories: &mut TypeHistories, job: fn(&mut TypeHistories)| {
        let (guard, (done, is_done)) = (quiet.lock(), std::sync::mpsc::channel());
        thread::scope(|scope| {
            scope.spawn(move || {
                job(histories);
                done.send(())
            });
            let outcome = is_done.recv_timeout(std::time::Duration::from_secs(60));
            drop(guard);
            assert!(outcome.is_ok());
        });
    };
    visits_only_the_busy(&mut histories, |it| it.mark(10, Period::after(1, 10)));
    visits_only_the_busy(&mut histories, |it| {
        it.begin_rewind();
        (5..=10)
            .rev()
            .for_each(|serial| it.truncate(serial, &mut Vec::new()));
        it.end_rewind(5, Period::after(1, 10));
    });
    histories.forget_before(2, &mut Outbox::default());
    assert_eq!(quiet.lock().by_thread.len(), 0);
    visits_only_the_busy(&mut histories, |it| {
        it.forget_before(4, &mut Outbox::default())
    });
    write(&quiet);
}
