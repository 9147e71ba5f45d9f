//! Which pieces of a set can hide which.

use crate::pack::piece::Piece;

/// Up to this many pieces, the answer for every pair is kept, and a set of them is one word.
pub const FEW: usize = Set::BITS as usize;

type Set = u128;

pub struct Hiding<'p> {
    pieces: &'p [Piece<'p>],
    /// If there are few pieces: for each, those that it can hide.
    table: Option<Vec<Set>>,
}

impl<'p> Hiding<'p> {
    pub fn among(pieces: &'p [Piece<'p>]) -> Self {
        let hidden_by =
            |piece: &Piece| pieces.iter().rfold(0, |set, other| set << 1 | Set::from(piece.can_hide(other)));
        Self { pieces, table: (pieces.len() <= FEW).then(|| pieces.iter().map(hidden_by).collect()) }
    }

    pub fn can_hide(&self, near: usize, far: usize) -> bool {
        match &self.table {
            Some(table) => table[near] >> far & 1 == 1,
            None => self.pieces[near].can_hide(&self.pieces[far]),
        }
    }

    /// An order in which no piece can hide an earlier one, if there are few pieces and there is such an order.
    pub fn fixed_order(&self) -> Option<Vec<usize>> {
        let table = self.table.as_ref()?;
        let (mut left, mut order) = (Set::MAX >> (FEW - table.len()), Vec::new());
        while left != 0 {
            let is_last = |&index: &usize| left >> index & 1 == 1 && table[index] & left & !(1 << index) == 0;
            let last = (0..table.len()).rfind(is_last)?;
            left &= !(1 << last);
            order.push(last);
        }
        order.reverse();
        Some(order)
    }
}
