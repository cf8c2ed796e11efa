//! Tests of prediction, cross-validation, viewpoint selection and classification.

mod common;

use bob_music::{KeySource, Pitch};
use bob_viewpoints::*;
use common::*;

/// A melody whose leaps never occur in the corpora from `generate_corpus` with small steps.
const LEAPING_PITCHES: [Pitch; 8] = [60, 67, 62, 72, 64, 77, 65, 71];

/// Returns both methods in three forms: with their default viewpoints, with a viewpoint for every
/// feature, and with every target.
fn list_test_configs() -> Vec<ModelConfig> {
    let (pitch_features, other_features): (Vec<_>, Vec<_>) =
        FEATURES.iter().partition(|feature| feature.target == Some(Target::Pitch));
    let viewpoints: Vec<_> = pitch_features
        .iter()
        .map(|feature| feature.name.to_owned())
        .chain(other_features.iter().map(|feature| format!("cpint:{}", feature.name)))
        .chain(["thr-cpint-fib".to_owned()])
        .collect();
    let with_every_feature =
        list_preset_configs().map(|config| with_viewpoints(config, &viewpoints.join(",")));
    let with_every_target =
        list_preset_configs().map(|config| ModelConfig { targets: Target::ALL.to_vec(), ..config });
    [list_preset_configs(), with_every_feature, with_every_target].concat()
}

/// Trains a style on `corpus`, and predicts each of `melodies` independently, with distributions.
fn train_and_predict(
    config: &ModelConfig,
    corpus: &[Melody],
    melodies: &[&Melody],
) -> Vec<Prediction> {
    let corpus = to_references(corpus);
    let vocabulary = config.build_vocabulary(&[&corpus[..], melodies].concat());
    let style = StyleModel::from_training(config, &vocabulary, TrainingInput::new(&corpus));
    let options = PredictionOptions { keeps_distributions: true, ..PredictionOptions::default() };
    melodies.iter().map(|melody| style.predict_melody(melody, options)).collect()
}

/// Returns the mean surprise of `melodies` under 3-fold cross-validation, in bits per note.
fn measure_cross_entropy(config: &ModelConfig, melodies: &[Melody]) -> f64 {
    let folds = assign_folds(melodies.len(), 3, 0);
    let validation = CrossValidation { melodies, folds: &folds, pretraining: &[] };
    let vocabulary = validation.build_vocabulary(config);
    let predictions = validation.predict_folds(config, &vocabulary, PredictionOptions::default());
    Prediction::average_over_notes(&predictions)
}

#[test]
fn distributions_are_positive_and_sum_to_one() {
    const NOTE_COUNT: usize = 30;
    let corpus = generate_corpus(9, NOTE_COUNT, 2);
    for config in list_test_configs() {
        for target in &train_and_predict(&config, &corpus[1..], &[&corpus[0]])[0].targets {
            let alphabet_size = target.distributions.len() / NOTE_COUNT;
            for probabilities in target.distributions.chunks(alphabet_size) {
                assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5);
                assert!(probabilities.iter().all(|&probability| probability > 0.0));
            }
        }
    }
}

#[test]
fn prediction_is_independent_of_current_and_later_pitches() {
    const NOTE_COUNT: usize = 40;
    let corpus = generate_corpus(9, NOTE_COUNT, 2);
    // The key signature is removed, so that the key estimate must also depend only on earlier notes.
    let invert_pitches_from = |first_index: usize| {
        let mut chart = corpus[0].chart.clone();
        chart.key_source = KeySource::Estimated(None);
        let mut voices = corpus[0].extract_all_voices();
        for note in &mut voices[0][first_index..] {
            note.pitch = 137 - note.pitch;
        }
        Melody::new(String::new(), chart, voices, MelodyEncoding::default())
    };
    for config in list_test_configs() {
        for first_changed_index in [0, 1, 22] {
            let melodies = [NOTE_COUNT, first_changed_index].map(invert_pitches_from);
            let predictions = train_and_predict(&config, &corpus[1..], &to_references(&melodies));
            let original = &predictions[0].targets.last().unwrap().distributions;
            let altered = &predictions[1].targets.last().unwrap().distributions;
            let unaffected_length = (first_changed_index + 1) * original.len() / NOTE_COUNT;
            assert_eq!(original[..unaffected_length], altered[..unaffected_length]);
            assert_ne!(original[unaffected_length..], altered[unaffected_length..]);
        }
    }
}

#[test]
fn pitch_outside_training_range_has_high_finite_surprise() {
    let corpus = generate_corpus(9, 30, 2);
    let melody = build_melody(&[60, 62, 127, 0]);
    for config in list_preset_configs() {
        let prediction = &train_and_predict(&config, &corpus, &[&melody])[0];
        assert!((6.0..60.0).contains(&prediction.sum_note_surprise(2)));
        assert!(prediction.sum_note_surprise(3).is_finite());
    }
}

#[test]
fn short_term_model_predicts_repeat_better_than_long_term_model() {
    let corpus = generate_corpus(9, 30, 2);
    let melody = build_melody(&LEAPING_PITCHES.repeat(2));
    for config in list_preset_configs() {
        let sum_repeat_surprise = |memory| {
            let config = ModelConfig { memory, ..config.clone() };
            let prediction = &train_and_predict(&config, &corpus, &[&melody])[0];
            (10..16).map(|note_index| prediction.sum_note_surprise(note_index)).sum::<f64>()
        };
        assert!(sum_repeat_surprise(MemoryMode::Stm) < sum_repeat_surprise(MemoryMode::Ltm) / 2.0);
    }
}

#[test]
fn only_incremental_mode_learns_predicted_melodies() {
    let corpus = generate_corpus(9, 30, 1);
    let melody = build_melody(&LEAPING_PITCHES);
    for config in list_preset_configs() {
        for memory in [MemoryMode::Ltm, MemoryMode::LtmPlus] {
            let style = train_style(&ModelConfig { memory, ..config.clone() }, &corpus);
            let predictions =
                style.predict_melodies(&[&melody, &melody], PredictionOptions::default());
            let has_improved =
                predictions[1].compute_total_surprise() < predictions[0].compute_total_surprise();
            assert_eq!(has_improved, memory == MemoryMode::LtmPlus);
        }
    }
}

#[test]
fn learned_method_approaches_source_entropy_and_outperforms_idyom_preset() {
    let corpus = generate_corpus(60, 50, 1);
    let learned_bits = measure_cross_entropy(&ModelConfig::default(), &corpus);
    assert!(
        (1.4..1.7).contains(&learned_bits),
        "expected about 1.58 bits for three equiprobable steps, got {learned_bits}"
    );
    assert!(learned_bits < measure_cross_entropy(&ModelConfig::idyom_preset(), &corpus));
}

#[test]
fn selection_picks_interval_viewpoint_for_transposed_motifs() {
    let transpose_motif =
        |first_pitch: Pitch| build_melody(&[0, 2, 4, 1, 3, 7, 5, 0].map(|step| first_pitch + step));
    let melodies: Vec<_> = (50..74).map(transpose_motif).collect();
    let folds = assign_folds(melodies.len(), 3, 0);
    let selection = ViewpointSelection {
        validation: CrossValidation { melodies: &melodies, folds: &folds, pretraining: &[] },
        config: &with_viewpoints(ModelConfig::idyom_preset(), "cpitch,contour,cpint"),
        max_links: 1,
        on_candidate: &|_| {},
    };
    assert_eq!(selection.select_viewpoints(|_| {})[0].to_string(), "cpint");
}

#[test]
fn classifier_assigns_pieces_to_their_styles_and_noise_to_null_model() {
    let config = ModelConfig::default();
    let stepwise_corpus = generate_corpus(21, 40, 1);
    let leaping_corpus = generate_corpus(21, 40, 4);
    let noise_pitches: Vec<_> =
        (0..40_u32).map(|index| 54 + (index * index * 7 % 23) as Pitch).collect();
    let pieces = [&stepwise_corpus[0], &leaping_corpus[0], &build_melody(&noise_pitches)];
    let training_sets = [to_references(&stepwise_corpus[1..]), to_references(&leaping_corpus[1..])];
    let classes = training_sets.each_ref().map(|melodies| (&config, TrainingInput::new(melodies)));
    let classifier = Classifier::from_training(&classes, &pieces);
    let classifications = pieces.map(|piece| classifier.classify_piece(piece));
    assert_eq!(classifications.each_ref().map(Classification::find_best_class), [0, 1, 2]);
    for classification in &classifications {
        assert!((classification.compute_posteriors().iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn slice_model_predicts_bass_from_top_voice() {
    let encoding = MelodyEncoding { uses_slices: true, ..MelodyEncoding::default() };
    let duets: Vec<_> = generate_corpus(21, 30, 4)
        .iter()
        .map(|melody| build_parallel_duet(melody, 15, encoding))
        .collect();
    let config = ModelConfig { uses_slices: true, ..ModelConfig::default() };
    let prediction = &train_and_predict(&config, &duets[1..], &[&duets[0]])[0];
    let [top_bits, bass_bits] = [0, 1].map(|voice| -> f64 {
        duets[0].iter_slices().map(|slice| prediction.sum_note_surprise(slice.start + voice)).sum()
    });
    assert!(bass_bits < top_bits / 10.0, "bass: {bass_bits} bits, top voice: {top_bits} bits");
}

#[test]
fn cross_validation_equals_training_without_each_fold() {
    const FOLD_COUNT: usize = 7;
    let corpus = generate_corpus(9, 30, 2);
    let folds = assign_folds(corpus.len(), FOLD_COUNT, 0);
    let validation = CrossValidation { melodies: &corpus, folds: &folds, pretraining: &[] };
    let options = PredictionOptions::default();
    let select_melodies =
        |indices: &[usize]| -> Vec<_> { indices.iter().map(|&index| &corpus[index]).collect() };
    // Counts under update exclusion are the most likely to depend on the order of learning.
    let classical = ClassicalConfig { long_term: Ppm::SHORT_TERM, ..ClassicalConfig::default() };
    // With one thread, the folds share their counts on every machine.
    let thread_pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for memory in [MemoryMode::Both, MemoryMode::BothPlus] {
        for method in [ModelConfig::default().method, ModelMethod::Classical(classical)] {
            let targets = Target::ALL.to_vec();
            let config = ModelConfig { memory, method, targets, ..ModelConfig::default() };
            let vocabulary = validation.build_vocabulary(&config);
            let actual =
                thread_pool.install(|| validation.predict_folds(&config, &vocabulary, options));
            for fold in 0..FOLD_COUNT {
                let (held_out, remaining): (Vec<_>, Vec<_>) =
                    (0..corpus.len()).partition(|&index| folds[index] == fold);
                let training_set = select_melodies(&remaining);
                let expected = StyleModel::from_training(
                    &config,
                    &vocabulary,
                    TrainingInput::new(&training_set),
                )
                .predict_melodies(&select_melodies(&held_out), options);
                assert!(held_out.iter().map(|&index| &actual[index]).eq(&expected));
            }
        }
    }
}

#[test]
fn restricted_counting_preserves_predictions_of_test_melodies() {
    let config = ModelConfig::default();
    let corpus = generate_corpus(12, 30, 2);
    let melodies = to_references(&corpus);
    let vocabulary = config.build_vocabulary(&melodies);
    let training = TrainingInput::new(&melodies[1..]);
    let full_style = StyleModel::from_training(&config, &vocabulary, training);
    let weights = full_style.export_weights();
    let restricted_training =
        TrainingInput { stored_weights: &weights, ..training }.with_test_melodies(&melodies[..1]);
    let restricted_style = StyleModel::from_training(&config, &vocabulary, restricted_training);
    let options = PredictionOptions { keeps_distributions: true, ..PredictionOptions::default() };
    assert_eq!(
        restricted_style.predict_melody(melodies[0], options),
        full_style.predict_melody(melodies[0], options)
    );
    assert_ne!(
        restricted_style.predict_melody(melodies[1], options),
        full_style.predict_melody(melodies[1], options)
    );
}
