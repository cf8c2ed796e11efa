//! Repeat signs, endings and jumps.

use std::fmt;

/// The highest pass number that [`EndingPasses`] can hold.
const MAX_PASS: u8 = 31;

/// The signs on a bar that determine the playing order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RepeatSigns {
    /// Whether the bar starts with an opening repeat sign.
    pub repeat_start: bool,
    /// If the bar ends with a closing repeat sign, the total number of times its section is played.
    pub repeat_end: Option<u8>,
    /// Whether the closing repeat sign applies after a jump. `None` defers to
    /// [`Jump::takes_repeats`].
    pub repeats_after_jump: Option<bool>,
    /// The passes of the ending that contains this bar. It is empty outside an ending.
    pub ending: EndingPasses,
    /// Whether the bar has the segno that a D.S. returns to.
    pub segno: bool,
    /// Whether the coda starts with this bar.
    pub coda: bool,
    /// Whether, after a jump, playing continues at the coda when this bar ends.
    pub to_coda: bool,
    /// The number of other codas between this bar and the one that `to_coda` leads to.
    pub skipped_coda_count: u8,
    /// Whether, after a jump, playing stops when this bar ends.
    pub fine: bool,
    /// The jump at the end of this bar, if any.
    pub jump: Option<Jump>,
    /// Whether the bar belongs to an introduction instead of the chorus.
    pub intro: bool,
}

/// A D.C. or D.S. at the end of a bar.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Jump {
    /// Whether the target is the segno (D.S.) instead of the first bar (D.C.).
    pub to_segno: bool,
    /// The number of other segnos between the target and the jump.
    pub skipped_segno_count: u8,
    /// Whether the jump is "al Fine", which ignores a "to coda" sign.
    pub al_fine: bool,
    /// Whether the jump is "al Coda", which ignores a Fine.
    pub al_coda: bool,
    /// Whether repeats are played again after the jump.
    pub takes_repeats: bool,
    /// The ending to play after the jump, as in "D.C. al 2nd ending". `None` selects the last.
    pub ending: Option<u8>,
}

/// Formats the jump as it is printed in a score, such as `D.S. al Coda`.
impl fmt::Display for Jump {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.to_segno { "D.S." } else { "D.C." })?;
        match self.ending {
            Some(pass) => write!(formatter, " al {pass}. ending")?,
            None if self.al_fine => formatter.write_str(" al Fine")?,
            None if self.al_coda => formatter.write_str(" al Coda")?,
            None => {}
        }
        formatter.write_str(if self.takes_repeats { " con rep." } else { "" })
    }
}

/// The set of passes through a repeat, numbered from 1 to 31, on which an ending is played.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct EndingPasses(u32);

impl EndingPasses {
    /// Parses a list such as `1`, `1, 2`, `1.` or `1-3`. Invalid items are ignored.
    pub fn parse_list(text: &str) -> Self {
        let mut bits = 0;
        for item in text.split([',', ' ', '.', '+']) {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            if let (Ok(first @ 1..), Ok(last)) = (first.parse::<u8>(), last.parse::<u8>()) {
                for pass in first..=last.min(MAX_PASS) {
                    bits |= 1 << pass;
                }
            }
        }
        Self(bits)
    }

    /// Returns whether the set has no pass, which means that the bar is not in an ending.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the ending is played on `pass`.
    pub fn contains(self, pass: u8) -> bool {
        pass <= MAX_PASS && (self.0 >> pass) & 1 == 1
    }

    /// Returns the highest pass, or 0 if the set is empty.
    pub(crate) fn last_pass(self) -> u8 {
        self.0.checked_ilog2().unwrap_or(0) as u8
    }
}

/// Formats the passes as a comma-separated list, such as `1,2`.
impl fmt::Display for EndingPasses {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let passes: Vec<_> = (1..=MAX_PASS)
            .filter(|&pass| self.contains(pass))
            .map(|pass| pass.to_string())
            .collect();
        formatter.write_str(&passes.join(","))
    }
}
