//! Which groups of cases are set aside, by their names alone.

/// A number that depends on the group's name alone, from which its part and its fold follow.
fn lot(group: &str) -> usize {
    let hash = blake3::hash(group.as_bytes());
    usize::from(u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]]))
}

/// Whether a group is in the fifth that neither the weights nor the rules have seen.
pub fn is_held_out(group: &str) -> bool {
    lot(group).is_multiple_of(5)
}

/// Whether the questions about an output are in the third that nothing was tuned on.
pub fn is_untuned(capture: &str) -> bool {
    lot(capture).is_multiple_of(3)
}

/// Which of `folds` folds a group belongs to.
pub fn fold_of(group: &str, folds: usize) -> usize {
    lot(group) / 5 % folds
}
