use super::*;

#[test]
fn full_words_join_into_one_run_up_to_a_short_last_word() {
    const ROWS: usize = 3 * WORD + 5;
    let row_masks = [1, 2, 3].map(|word| RowMask::new(word, low_bits(ROWS - word * WORD)));
    let [mut pushed, mut covered] = [(); 2].map(|()| RowList::default());
    for row_mask in row_masks {
        pushed.push_word(0, ROWS, row_mask);
    }
    covered.row_masks.extend(row_masks);
    covered.cover_row_masks(0, 0, ROWS);
    for RowList { spans, .. } in [pushed, covered] {
        assert_eq!(spans.len(), 1);
        assert!(spans[0].shape == Shape::Run && spans[0].bounds() == (WORD..ROWS));
    }
}

#[test]
fn row_masks_are_dense_if_they_are_close_together_and_well_filled() {
    let is_dense = |words_apart: usize, mask| {
        let row_masks = (100..140).map(|nth| RowMask::new(nth * words_apart, mask));
        shape_of(&Vec::from_iter(row_masks)) == Shape::Dense
    };
    assert!(is_dense(1, 0xFFFF));
    assert!(!is_dense(4, 0xFFFF));
    assert!(!is_dense(1, 0b111));
}
