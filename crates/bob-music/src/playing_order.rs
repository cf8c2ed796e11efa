//! Computes the order in which bars are played from their repeat signs, endings and jumps.

use crate::{Bar, Jump};

/// A repeated section and the progress through it.
struct RepeatSection {
    start_bar: usize,
    pass_count: u8,
    /// The pass that is being played, from 1 to `pass_count`.
    current_pass: u8,
    /// The section's override of [`Jump::takes_repeats`], if any.
    repeats_after_jump: Option<bool>,
}

impl RepeatSection {
    /// Returns whether the section is repeated after `jump`.
    fn is_repeated_after(&self, jump: Jump) -> bool {
        self.repeats_after_jump.unwrap_or(jump.takes_repeats)
    }
}

/// A D.C. or D.S. that has been taken. It applies until playing moves past `source_bar`.
#[derive(Clone, Copy)]
struct ActiveJump {
    jump: Jump,
    source_bar: usize,
    /// Whether the passage has a "to coda" sign that no earlier jump has followed.
    has_unused_to_coda: bool,
}

/// Returns the repeated sections of `bars`, and for each bar the index of the section to which its
/// closing sign or ending belongs. A section with no opening sign starts after the previous
/// section.
fn find_repeat_sections(bars: &[Bar]) -> (Vec<RepeatSection>, Vec<Option<usize>>) {
    let mut sections: Vec<RepeatSection> = Vec::new();
    let mut section_by_bar = vec![None; bars.len()];
    let mut open_repeat_bars = Vec::new();
    let mut default_start_bar = 0;
    // The section whose endings include the previous bar.
    let mut ending_section: Option<usize> = None;
    for (index, signs) in bars.iter().map(|bar| bar.signs).enumerate() {
        if signs.repeat_start {
            open_repeat_bars.push(index);
        }
        if signs.ending.is_empty() && signs.repeat_end.is_none() {
            ending_section = None;
            continue;
        }
        let is_later_ending = !signs.ending.is_empty() && !signs.ending.contains(1);
        let continues_ending = index > 0
            && bars[index - 1].signs.ending == signs.ending
            && bars[index - 1].signs.repeat_end.is_none();
        let section_index = match ending_section {
            Some(section_index) if is_later_ending || continues_ending => section_index,
            None if is_later_ending && open_repeat_bars.is_empty() && !sections.is_empty() => {
                sections.len() - 1
            }
            _ => {
                let start_bar = open_repeat_bars.pop().unwrap_or(default_start_bar);
                sections.push(RepeatSection {
                    start_bar,
                    pass_count: 1,
                    current_pass: 1,
                    repeats_after_jump: None,
                });
                sections.len() - 1
            }
        };
        let section = &mut sections[section_index];
        section.pass_count = section.pass_count.max(signs.repeat_end.unwrap_or(1));
        section.repeats_after_jump = signs.repeats_after_jump.or(section.repeats_after_jump);
        // An ending that is separated from its section is reached by a jump, and adds no pass.
        let is_adjacent = ending_section.is_some() || !is_later_ending;
        if is_adjacent {
            section.pass_count = section.pass_count.max(signs.ending.last_pass());
            section_by_bar[index] = Some(section_index);
            ending_section = (!signs.ending.is_empty()).then_some(section_index);
        }
        default_start_bar = index + 1;
    }
    (sections, section_by_bar)
}

/// Returns the indices of `bars` in playing order, or `None` if that takes more than `max_steps`
/// steps. Playing a bar and skipping an ending each take one step.
pub(crate) fn compute_playing_order(bars: &[Bar], max_steps: usize) -> Option<Vec<usize>> {
    let (mut sections, section_by_bar) = find_repeat_sections(bars);
    let mut order = Vec::with_capacity(bars.len());
    let mut is_jump_taken = vec![false; bars.len()];
    let mut is_to_coda_used = vec![false; bars.len()];
    let mut active_jump: Option<ActiveJump> = None;
    let mut index = 0;
    for _ in 0..=max_steps {
        let Some(signs) = bars.get(index).map(|bar| bar.signs) else { return Some(order) };
        active_jump = active_jump.filter(|active| index <= active.source_bar);
        let jump = active_jump.map(|active| active.jump);
        let skips_repeats = jump
            .zip(section_by_bar[index])
            .is_some_and(|(jump, section_index)| !sections[section_index].is_repeated_after(jump));

        if !signs.ending.is_empty() {
            let pass = section_by_bar[index].map(|section_index| {
                let section = &sections[section_index];
                if skips_repeats { section.pass_count } else { section.current_pass }
            });
            let requested_pass = jump.and_then(|jump| jump.ending);
            if let Some(next_index) =
                find_bar_after_skipped_ending(bars, index, pass, requested_pass)
            {
                index = next_index;
                continue;
            }
            // A jump's requested ending applies once. Later sections play their last ending.
            if let Some(active) = &mut active_jump {
                active.jump.ending = requested_pass.filter(|&pass| {
                    bars.get(index + 1).is_some_and(|next| next.signs.ending.contains(pass))
                });
            }
        }
        order.push(index);

        if let Some(section_index) = section_by_bar[index]
            && signs.repeat_end.is_some()
            && !skips_repeats
            && sections[section_index].current_pass < sections[section_index].pass_count
        {
            sections[section_index].current_pass += 1;
            index = sections[section_index].start_bar;
            let nested_sections = sections[..section_index]
                .iter_mut()
                .rev()
                .take_while(|section| section.start_bar >= index);
            for section in nested_sections {
                section.current_pass = 1;
            }
        } else if signs.fine && jump.is_some_and(|jump| !jump.al_coda) {
            return Some(order);
        } else if signs.to_coda
            && let Some(active) = active_jump
            && !active.jump.al_fine
            && !(is_to_coda_used[index] && active.has_unused_to_coda)
            && let Some(coda_bar) = (index + 1..bars.len())
                .filter(|&bar| bars[bar].signs.coda)
                .nth(signs.skipped_coda_count.into())
        {
            is_to_coda_used[index] = true;
            index = coda_bar;
            active_jump = None;
        } else if let Some(jump) = signs.jump
            && !is_jump_taken[index]
        {
            is_jump_taken[index] = true;
            for section in sections.iter_mut().filter(|section| section.is_repeated_after(jump)) {
                section.current_pass = 1;
            }
            let target_bar = (0..=index)
                .rev()
                .filter(|&bar| jump.to_segno && bars[bar].signs.segno)
                .nth(jump.skipped_segno_count.into())
                .unwrap_or(0);
            let has_unused_to_coda =
                (target_bar..=index).any(|bar| bars[bar].signs.to_coda && !is_to_coda_used[bar]);
            active_jump = Some(ActiveJump { jump, source_bar: index, has_unused_to_coda });
            index = target_bar;
        } else {
            index += 1;
        }
    }
    None
}

/// Returns the bar at which to continue if the ending at `bars[index]` is skipped, or `None` if it
/// is played. An ending for `requested_pass`, which a jump specifies, takes precedence over `pass`.
fn find_bar_after_skipped_ending(
    bars: &[Bar],
    index: usize,
    pass: Option<u8>,
    requested_pass: Option<u8>,
) -> Option<usize> {
    let requested_bar = requested_pass
        .and_then(|pass| (index..bars.len()).find(|&bar| bars[bar].signs.ending.contains(pass)));
    match requested_bar {
        Some(requested_bar) => (requested_bar > index).then_some(requested_bar),
        None => {
            pass.is_some_and(|pass| !bars[index].signs.ending.contains(pass)).then_some(index + 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EndingPasses, RepeatSigns};

    /// Parses one bar's space-separated signs.
    fn parse_bar(text: &str) -> Bar {
        let mut signs = RepeatSigns::default();
        for token in text.split_whitespace() {
            match token {
                "|:" => signs.repeat_start = true,
                ":|" => signs.repeat_end = Some(2),
                "x3" => signs.repeat_end = Some(3),
                "segno" => signs.segno = true,
                "coda" => signs.coda = true,
                "to_coda" => signs.to_coda = true,
                "fine" => signs.fine = true,
                "dc" | "ds" => {
                    signs.jump = Some(Jump { to_segno: token == "ds", ..Jump::default() })
                }
                "ds_far" => {
                    let jump = Jump { to_segno: true, skipped_segno_count: 1, ..Jump::default() };
                    signs.jump = Some(jump);
                }
                "far" => signs.skipped_coda_count = 1,
                "again" => signs.repeats_after_jump = Some(true),
                "dc3" => signs.jump = Some(Jump { ending: Some(3), ..Jump::default() }),
                passes => signs.ending = EndingPasses::parse_list(passes),
            }
        }
        Bar { signs, ..Bar::default() }
    }

    /// Returns the playing order of the comma-separated bars in `text`, with `a` for the first bar.
    fn unfold_bars(text: &str) -> String {
        let bars: Vec<_> = text.split(',').map(parse_bar).collect();
        compute_playing_order(&bars, 100)
            .unwrap()
            .iter()
            .map(|&index| char::from(b'a' + index as u8))
            .collect()
    }

    #[test]
    fn repeat_returns_to_opening_sign_or_end_of_previous_repeat() {
        assert_eq!(unfold_bars(", |:, :|, "), "abcbcd");
        assert_eq!(unfold_bars(", :|, , x3"), "ababcdcdcd");
        assert_eq!(unfold_bars("|:, |: :|, :|"), "abbcabbc");
    }

    #[test]
    fn endings_are_played_only_on_their_passes() {
        assert_eq!(unfold_bars(", 1, 1 :|, 2, , :|"), "abcadefef");
        assert_eq!(unfold_bars("|:, 1-2 :|, 3"), "ababac");
        assert_eq!(unfold_bars("|:, 1 :|, "), "abac");
        assert_eq!(unfold_bars(", 1 :|, 2, , 1 :|, 2"), "abacdedf");
    }

    #[test]
    fn jumps_skip_repeats_and_continue_to_fine_or_coda() {
        assert_eq!(unfold_bars("|:, :| fine, dc"), "ababcab");
        assert_eq!(unfold_bars(", segno, to_coda, ds, coda |: :|"), "abcdbcee");
        assert_eq!(unfold_bars("|:, 1 :|, 2 fine, dc"), "abacdac");
        assert_eq!(unfold_bars("|:, 1 :|, 2, dc3, 3"), "abacdae");
    }

    #[test]
    fn closing_sign_overrides_whether_jump_takes_repeats() {
        assert_eq!(unfold_bars(":| again, :|, dc"), "aabbcaabc");
        assert_eq!(unfold_bars("|:, 1 :| again, 2 fine, dc"), "abacdabac");
    }

    #[test]
    fn jumps_select_among_several_segnos_and_codas() {
        assert_eq!(unfold_bars(", segno, segno, ds_far"), "abcdbcd");
        assert_eq!(unfold_bars("segno to_coda, to_coda far, ds, coda ds, coda"), "abcadabe");
    }
}
