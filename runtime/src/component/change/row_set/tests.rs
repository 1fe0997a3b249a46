use std::collections::BTreeSet;

use super::*;

#[test]
fn it_agrees_with_an_ordered_set() {
    let mut random = fastrand::Rng::with_seed(5);
    for rows in [70, 300, 5 * WORD * WORD] {
        let (mut set, mut model) = (RowSet::default(), BTreeSet::new());
        // Few candidates, so that words and whole groups empty again.
        let candidates = [(); 12].map(|()| random.usize(..rows));
        for _ in 0..400 {
            let row = random.choice(candidates).unwrap();
            match random.u32(..9) {
                0..4 => {
                    set.insert(row);
                    model.insert(row);
                }
                4..8 => assert_eq!(set.remove(row), model.remove(&row)),
                _ => {
                    set.shrink_to_fit();
                    let words = model.last().map_or(0, |last| last / WORD + 1);
                    assert_eq!(set.occupied.capacity(), words.div_ceil(WORD));
                    assert!(set.words.room() <= words.next_power_of_two());
                    assert_eq!(set.words.room() == 0, words == 0);
                }
            }

            let mut found = Vec::new();
            set.for_each_word(|word, mask| {
                assert_ne!(mask, 0, "a walk stopped at the empty word {word}");
                found.extend(Bits(mask).map(|bit| word * WORD + bit));
            });
            assert!(found.iter().eq(&model));
            for from in [0, row, row + 1, random.usize(..rows)] {
                assert_eq!(set.first_from(from), model.range(from..).next().copied());
            }
        }
    }
}
