use std::collections::BTreeSet;

use super::*;

#[test]
fn they_agree_with_a_list_of_sets_for_each_row() {
    let mut random = fastrand::Rng::with_seed(17);
    for sets in [3, FEW as u32 + 1, 70, 1100] {
        let (mut presences, mut model) = (Presences::default(), vec![BTreeSet::new(); 20]);
        for set in 0..sets {
            let row = random.usize(..model.len());
            presences.insert(set, row);
            model[row].insert(set);
        }
        for _ in 0..600 {
            let (set, row, last) = (random.u32(..sets), random.usize(..20), 19);
            match random.u32(..40) {
                0 => presences.shrink_to_fit(),
                1..4 => {
                    let mut were_in = BTreeSet::new();
                    presences.replace_row(row, last, |set| assert!(were_in.insert(set)));
                    assert_eq!(were_in, model.swap_remove(row));
                    model.push(BTreeSet::new());
                }
                4..10 => {
                    presences.swap_rows(row, last);
                    model.swap(row, last);
                }
                _ if model[row].insert(set) => presences.insert(set, row),
                _ => {
                    model[row].remove(&set);
                    presences.remove(set, row);
                }
            }

            let mut found = BTreeSet::new();
            presences.for_each_set(row, |set| assert!(found.insert(set)));
            assert_eq!(found, model[row]);
            let holders = Vec::from_iter((0..20).filter(|&row| model[row].contains(&set)));
            let mut rows = Vec::new();
            if let Some(presence) = presences.get(set) {
                presence.rows.for_each_row(|row| rows.push(row));
                assert_eq!(presence.count, rows.len());
            }
            assert_eq!(rows, holders);
        }
    }
}

#[test]
fn a_row_is_tested_only_against_its_own_sets() {
    let mut presences = Presences::default();
    (0..500).for_each(|set| presences.insert(set, set as usize));
    let crowd = presences.crowd.as_ref().unwrap();
    let tests = |row| {
        let mut tests = presences.few.len();
        (crowd.hint(row)).for_each_candidate(crowd.all.len(), |_| tests += 1);
        tests
    };
    assert!((1..500).all(|row| tests(row) == 2));
    assert_eq!(tests(500), 1);
}
