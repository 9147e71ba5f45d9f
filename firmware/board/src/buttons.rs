//! What the buttons do. `held` has a bit set for each pin whose button is down.

use postern::Controls;
use postern_flash::Buttons;

/// The controls that a game gets while these buttons are held.
pub fn controls(buttons: &Buttons, held: u32) -> Controls {
    if toggles_readout(buttons, held) {
        return Controls::default();
    }
    let axis = |more: bool, less: bool| f32::from(i8::from(more) - i8::from(less));
    let pad = buttons.directions();
    let [up, down, left, right, a, b, x, y] =
        [pad.up, pad.down, pad.left, pad.right, buttons.a, buttons.b, buttons.x, buttons.y]
            .map(|pin| held >> pin & 1 != 0);
    let steering = Controls { forward: axis(up, down), turn: axis(right, left), ..Controls::default() };
    match buttons.pad {
        Some(_) => Controls { jump: a, action: b, strafe: axis(x, y), ..steering },
        // Opposite directions mean nothing together, so they stand in for the missing buttons.
        None => Controls { forward: axis(up, down && !up), jump: up && down, action: left && right, ..steering },
    }
}

/// Whether these are the buttons that switch the frame rate's readout on and off: A, B, X and Y together.
pub fn toggles_readout(buttons: &Buttons, held: u32) -> bool {
    [buttons.a, buttons.b, buttons.x, buttons.y].iter().all(|pin| held >> pin & 1 != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_board_can_walk_turn_jump_and_act() {
        for board in postern_flash::BOARDS {
            let (buttons, pad) = (&board.buttons, board.buttons.directions());
            let press = |pins: &[u8]| controls(buttons, pins.iter().map(|pin| 1 << pin).sum());
            assert_eq!(press(&[]), Controls::default());
            assert_eq!(press(&[pad.up, pad.left]), Controls { forward: 1.0, turn: -1.0, ..Controls::default() });
            assert_eq!(press(&[pad.down, pad.right]), Controls { forward: -1.0, turn: 1.0, ..Controls::default() });
            assert_eq!(press(&[pad.up, buttons.a]), Controls { forward: 1.0, jump: true, ..Controls::default() });
            assert!(press(&[buttons.b, buttons.y]).action);
            assert_eq!(press(&[buttons.a, buttons.b, buttons.x, buttons.y]), Controls::default());
        }
    }
}
