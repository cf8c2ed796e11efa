//! Parsing of the repeat signs, endings and jumps of a MusicXML score.

use bob_music::{Bar, EndingPasses, Jump, RepeatSigns};
use roxmltree::Node;

use super::bar_remarks::BarRemarks;
use super::xml::ElementExt;
use crate::directions::{
    apply_direction_text, disables_repeats, mentions_jump, pair_coda_signs, parse_repeat_count,
};
use crate::error::{Location, quote_excerpt};
use crate::remark::RemarkCollector;

/// The navigation marks of one bar, merged from all parts.
#[derive(Clone, Default)]
pub(super) struct BarMarks<'a> {
    pub(super) signs: RepeatSigns,
    /// The values of the `segno`, `coda`, `dalsegno` and `tocoda` attributes, which link each jump
    /// to its target.
    segno_name: Option<&'a str>,
    coda_name: Option<&'a str>,
    dal_segno_name: Option<&'a str>,
    to_coda_name: Option<&'a str>,
    /// Whether a direction such as "senza ripetizione" disables repeats after the bar's jump.
    skips_repeats_after_jump: bool,
    /// The number of passes that a direction such as "3x" specifies.
    text_repeat_count: Option<u8>,
    /// Whether the right bar line has an opening repeat sign, which belongs to the next bar.
    starts_next_repeat: bool,
    /// The passes of a closing repeat sign on the left bar line, which belongs to the previous bar.
    previous_repeat_end: Option<u8>,
}

impl<'a> BarMarks<'a> {
    /// Reads a `<barline>` element, and updates the part's `open_ending`. `is_at_start` is whether
    /// it precedes the measure's notes.
    pub(super) fn read_barline(
        &mut self,
        element: Node<'a, '_>,
        is_at_start: bool,
        open_ending: &mut EndingPasses,
        remarks: &mut BarRemarks,
    ) {
        let location = element.attribute("location").unwrap_or("right");
        for child in element.iter_elements() {
            match (child.local_name(), child.attribute("direction").or(child.attribute("type"))) {
                ("repeat", Some("forward")) if location == "right" && !is_at_start => {
                    self.starts_next_repeat = true;
                }
                ("repeat", Some("forward")) => self.signs.repeat_start = true,
                ("repeat", Some("backward")) => {
                    let times = child.attribute("times").and_then(|text| text.parse().ok());
                    let repeat_end = Some(times.unwrap_or(2));
                    if location == "left" && is_at_start && remarks.bar_index > 0 {
                        self.previous_repeat_end = repeat_end;
                        continue;
                    }
                    self.signs.repeat_end = repeat_end;
                    if let Some(value) = child.attribute("after-jump") {
                        self.signs.repeats_after_jump = Some(value == "yes");
                    }
                    *open_ending = EndingPasses::default();
                }
                ("ending", Some("start")) => {
                    *open_ending = parse_ending_passes(child, remarks);
                    self.signs.ending = *open_ending;
                }
                ("ending", _) => *open_ending = EndingPasses::default(),
                ("segno", _) => self.signs.segno = true,
                ("coda", _) => self.signs.coda = true,
                _ => {}
            }
        }
        if location == "middle" && element.find_child("repeat").is_some() {
            remarks.add("moved a repeat sign from inside the bar to its bar line");
        }
        self.read_attributes(element, remarks);
    }

    /// Reads the words and symbols of a `<direction>` element. `text` is all its words, joined.
    pub(super) fn read_direction(
        &mut self,
        element: Node,
        text: &str,
        is_at_start: bool,
        remarks: &mut BarRemarks,
    ) {
        let has_sound_attribute =
            |name| element.find_child("sound").is_some_and(|sound| sound.has_attribute(name));
        let iter_children =
            || element.find_children("direction-type").flat_map(ElementExt::iter_elements);
        let mut text_signs = RepeatSigns::default();
        if !text.is_empty() {
            // A change of font splits one direction into several <words> elements.
            apply_direction_text(&mut text_signs, text);
            if text_signs == RepeatSigns::default() {
                for words in iter_children().filter(|child| child.local_name() == "words") {
                    apply_direction_text(&mut text_signs, words.trimmed_text());
                }
            }
            if text_signs == RepeatSigns::default()
                && element.find_child("sound").is_none()
                && mentions_jump(text)
            {
                remarks.add(format_args!(
                    "the direction {} was not read as a jump",
                    quote_excerpt(text)
                ));
            }
            self.skips_repeats_after_jump |= disables_repeats(text);
            self.text_repeat_count = parse_repeat_count(text).or(self.text_repeat_count);
        }
        // A symbol in a jump, as in "D.S. al 𝄌", refers to a target and is not one.
        let is_jump = text_signs.jump.is_some()
            || has_sound_attribute("dalsegno")
            || has_sound_attribute("dacapo");
        for child in iter_children().filter(|_| !is_jump) {
            match child.local_name() {
                "segno" => text_signs.segno = true,
                "coda" if text_signs.coda || text_signs.to_coda => {}
                "coda" if self.signs.to_coda || !is_at_start => text_signs.to_coda = true,
                "coda" => text_signs.coda = true,
                _ => {}
            }
        }
        let signs = &mut self.signs;
        signs.segno |= text_signs.segno;
        signs.coda |= text_signs.coda && !has_sound_attribute("tocoda");
        signs.to_coda |= text_signs.to_coda && !has_sound_attribute("coda");
        signs.fine |= text_signs.fine;
        signs.jump = text_signs.jump.or(signs.jump);
    }

    /// Reads the navigation attributes of a `<sound>` or `<barline>` element.
    pub(super) fn read_attributes(&mut self, element: Node<'a, '_>, remarks: &mut BarRemarks) {
        let signs = &mut self.signs;
        for attribute in element.attributes().filter(|attribute| attribute.value() != "no") {
            let value = Some(attribute.value());
            match attribute.name() {
                name @ ("dacapo" | "dalsegno") => {
                    let to_segno = name == "dalsegno";
                    signs.jump = Some(Jump { to_segno, ..signs.jump.unwrap_or_default() });
                    self.dal_segno_name = value.filter(|_| to_segno);
                }
                "segno" => (signs.segno, self.segno_name) = (true, value),
                "coda" => (signs.coda, self.coda_name) = (true, value),
                "tocoda" => (signs.to_coda, self.to_coda_name) = (true, value),
                "fine" => signs.fine = true,
                "forward-repeat" => signs.repeat_start = true,
                "time-only" => remarks.add("ignored the time-only attribute of a <sound> element"),
                _ => {}
            }
        }
    }
}

/// Returns the passes of an `<ending>` element, from its `number` or else from its text.
fn parse_ending_passes(element: Node, remarks: &mut BarRemarks) -> EndingPasses {
    let texts = [element.attribute("number").unwrap_or_default(), element.trimmed_text()];
    let passes = texts.into_iter().map(EndingPasses::parse_list).find(|passes| !passes.is_empty());
    passes.unwrap_or_else(|| {
        remarks.add("ignored an ending that has no number");
        EndingPasses::default()
    })
}

/// Sets the signs of `bars` from the `marks` of each, and links the jumps to their targets.
pub(super) fn apply_marks(bars: &mut [Bar], marks: &[BarMarks], remarks: &mut RemarkCollector) {
    for (index, (bar, bar_marks)) in bars.iter_mut().zip(marks).enumerate() {
        let mut signs = bar_marks.signs;
        signs.repeat_start |= index > 0 && marks[index - 1].starts_next_repeat;
        signs.repeat_end =
            signs.repeat_end.or(marks.get(index + 1).and_then(|next| next.previous_repeat_end));
        if signs.repeat_end == Some(2) && signs.ending.is_empty() {
            signs.repeat_end =
                bar_marks.text_repeat_count.filter(|&count| count > 2).or(signs.repeat_end);
        }
        // In a score, repeats are taken again after a da capo unless a direction disables them.
        if let Some(jump) = &mut signs.jump
            && !jump.to_segno
        {
            jump.takes_repeats = !bar_marks.skips_repeats_after_jump;
        }
        bar.signs = signs;
    }
    pair_coda_signs(bars);
    link_jumps(bars, marks, remarks);
}

/// Selects the segno or coda that each jump names, and adds a remark for each missing target.
fn link_jumps(bars: &mut [Bar], marks: &[BarMarks], remarks: &mut RemarkCollector) {
    let segno_bars: Vec<_> = (0..bars.len()).filter(|&index| bars[index].signs.segno).collect();
    let coda_bars: Vec<_> = (0..bars.len()).filter(|&index| bars[index].signs.coda).collect();
    let has_to_coda = bars.iter().any(|bar| bar.signs.to_coda);
    let has_fine = bars.iter().any(|bar| bar.signs.fine);
    for (index, (bar, bar_marks)) in bars.iter_mut().zip(marks).enumerate() {
        if bar_marks.to_coda_name.is_some() {
            let later_codas = &coda_bars[coda_bars.partition_point(|&coda| coda <= index)..];
            let names = later_codas.iter().map(|&coda| marks[coda].coda_name);
            if let Some(count) = count_names_before(names, bar_marks.to_coda_name) {
                bar.signs.skipped_coda_count = count;
            }
        }
        let Some(jump) = &mut bar.signs.jump else { continue };
        let earlier_segnos = &segno_bars[..segno_bars.partition_point(|&segno| segno <= index)];
        let names = earlier_segnos.iter().rev().map(|&segno| marks[segno].segno_name);
        jump.skipped_segno_count = count_names_before(names, bar_marks.dal_segno_name).unwrap_or(0);

        let location = Location::Bar(index + 1);
        if jump.to_segno && earlier_segnos.is_empty() {
            remarks.add(location, "the D.S. has no segno before it, and returns to the first bar");
        }
        if jump.al_coda && (!has_to_coda || coda_bars.is_empty()) {
            remarks.add(location, "ignored \"al Coda\", because a coda sign is missing");
        }
        if jump.al_fine && !has_fine {
            remarks.add(location, "ignored \"al Fine\", because no bar has a Fine");
        }
    }
}

/// Returns the number of `names` before the first that is `target`, or `None` if there is no
/// `target` or it is not among the first 256.
fn count_names_before<'a>(
    names: impl Iterator<Item = Option<&'a str>>,
    target: Option<&str>,
) -> Option<u8> {
    let target = target?;
    (0..=u8::MAX).zip(names).find(|(_, name)| *name == Some(target)).map(|(count, _)| count)
}
