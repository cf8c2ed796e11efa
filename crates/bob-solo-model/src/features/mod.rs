//! Feature extraction for the four networks.
//!
//! The names, sizes and order of the blocks that these functions push are the networks' feature
//! layout. Changing any of them makes the weights file fail to load until the model is retrained.

mod candidate_classes;
mod melody;
mod query;
mod repetition;
mod timing;

use bob_music::{Bar, Chart};
use bob_nn::{FeatureLayout, LayoutRecorder, NullRecorder};

use crate::attribute::NoteAttribute;
use crate::feature_set::FeatureSet;
use crate::harmonic_context::HarmonicContext;
use crate::note_event::{ATTRIBUTE_COUNT, NoteEvent};
use crate::note_history::NoteHistory;
pub use query::FeatureQuery;

/// Returns the features for the prediction that `query` describes.
pub fn extract_features(query: FeatureQuery) -> FeatureSet {
    extract_with_recorder(query, NullRecorder)
}

/// Returns the feature layout of each attribute's network, by running the extractor on an empty
/// history. The layout depends only on the attribute.
pub fn record_layouts() -> [FeatureLayout; ATTRIBUTE_COUNT] {
    let mut chart = Chart::default();
    chart.push_bar(Bar::from_meter(Default::default()));
    let context = HarmonicContext::from_chart(&chart, 0, 120.0).expect("the default meter is 4/4");
    let history = NoteHistory::default();
    let note = NoteEvent::default();
    NoteAttribute::ALL.map(|attribute| {
        let query = FeatureQuery { attribute, history: &history, note: &note, context: &context };
        extract_with_recorder(query, FeatureLayout::new(attribute.network_name())).recorder
    })
}

fn extract_with_recorder<R: LayoutRecorder>(query: FeatureQuery, recorder: R) -> FeatureSet<R> {
    let mut features = FeatureSet::new(query.attribute.candidate_count(), recorder);
    timing::push_timing_inputs(&mut features, query);
    timing::push_average_inputs(&mut features, query);
    melody::push_melody_inputs(&mut features, query);
    candidate_classes::push_candidate_classes(&mut features, query);
    repetition::push_precedent_features(&mut features, query);
    if query.attribute == NoteAttribute::Pitch {
        repetition::push_pitch_recency_features(&mut features, query.history);
    }
    repetition::push_count_features(&mut features, query);
    features
}

#[cfg(test)]
mod tests {
    use bob_music::{PlayedBeats, PlayedNote};

    use super::*;
    use crate::memory::PlayerMemory;

    #[test]
    fn layout_is_independent_of_the_history() {
        let mut chart = Chart::default();
        chart.push_bar(Bar::from_meter("3/4".parse().unwrap()));
        let context = HarmonicContext::from_chart(&chart, 0, 200.0).unwrap();
        let expected_layouts = record_layouts();
        let mut memory = PlayerMemory::default();
        for index in 0..80_u8 {
            let onset = PlayedBeats(0.6 * f64::from(index) + f64::from(index / 7));
            let note = PlayedNote::new(onset, PlayedBeats(0.3), 55 + index % 5 * 4, 40 + index);
            memory.observe_note_with_callback(&note, &context, |history, note| {
                for (attribute, expected) in NoteAttribute::ALL.into_iter().zip(&expected_layouts) {
                    let query = FeatureQuery { attribute, history, note, context: &context };
                    let layout = FeatureLayout::new(attribute.network_name());
                    assert_eq!(&extract_with_recorder(query, layout).recorder, expected);
                }
            });
        }
    }

    /// Swapping two blocks would go undetected if they had the same name and size.
    #[test]
    fn block_names_are_unique() {
        for layout in record_layouts() {
            for blocks in [&layout.inputs, &layout.outputs] {
                for (index, block) in blocks.iter().enumerate() {
                    assert!(
                        blocks[..index].iter().all(|other| other.name != block.name),
                        "{block}"
                    );
                }
            }
        }
    }
}
