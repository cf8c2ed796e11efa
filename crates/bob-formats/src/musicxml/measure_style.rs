//! Tracking of the `<measure-style>` elements that replace notes with slashes or repeat signs.

use roxmltree::Node;

use super::xml::ElementExt;

/// The maximum number of styles that are active at once. Further ones are ignored.
const MAX_STYLE_COUNT: usize = 16;

/// A style that has started and not yet stopped.
struct ActiveStyle<'a> {
    /// The staff to which the style applies, or `None` for every staff.
    staff_index: Option<u8>,
    kind: StyleKind<'a>,
}

enum StyleKind<'a> {
    /// Slash notation, except in the voices with these names.
    Slash(Vec<&'a str>),
    /// A repetition of the measure that is this many measures earlier.
    MeasureRepeat(usize),
}

/// The active measure styles of one part.
#[derive(Default)]
pub(super) struct MeasureStyles<'a>(Vec<ActiveStyle<'a>>);

impl<'a> MeasureStyles<'a> {
    /// Starts or stops the styles in a `<measure-style>` element.
    pub(super) fn apply_element(&mut self, element: Node<'a, '_>) {
        let staff_index =
            element.attribute("number").and_then(|text| text.parse::<u8>().ok()?.checked_sub(1));
        for child in element.iter_elements() {
            let kind = match child.local_name() {
                "slash" => {
                    let voices = child.find_children("except-voice").take(MAX_STYLE_COUNT);
                    StyleKind::Slash(voices.map(ElementExt::trimmed_text).collect())
                }
                "measure-repeat" => {
                    StyleKind::MeasureRepeat(child.trimmed_text().parse().unwrap_or(1).max(1))
                }
                _ => continue,
            };
            self.0.retain(|style| {
                std::mem::discriminant(&style.kind) != std::mem::discriminant(&kind)
                    || style.staff_index.zip(staff_index).is_some_and(|(a, b)| a != b)
            });
            if child.attribute("type") == Some("start") && self.0.len() < MAX_STYLE_COUNT {
                self.0.push(ActiveStyle { staff_index, kind });
            }
        }
    }

    /// Returns whether a note of the voice `voice_name` on `staff_index` is drawn as a slash.
    pub(super) fn is_slash(&self, staff_index: u8, voice_name: &str) -> bool {
        self.0.iter().any(|style| {
            style.staff_index.is_none_or(|index| index == staff_index)
                && matches!(&style.kind, StyleKind::Slash(voices) if !voices.contains(&voice_name))
        })
    }

    /// Iterates over the active measure repeats as `(staff_index, measure_distance)`, where `None`
    /// means every staff.
    pub(super) fn iter_measure_repeats(&self) -> impl Iterator<Item = (Option<u8>, usize)> {
        self.0.iter().filter_map(|style| match style.kind {
            StyleKind::MeasureRepeat(distance) => Some((style.staff_index, distance)),
            StyleKind::Slash(_) => None,
        })
    }
}
